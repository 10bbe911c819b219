"""Picks the few clauses that a new one may contradict or repeat. Judging costs far more than this."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from memoryhub.detect.clauses import Clause, clauses_in
from memoryhub.inference.vectors import Embed, Floats
from memoryhub.language import normalise, query_terms

# Only this many neighbours have their sentences embedded, since those vectors are not stored.
READ_CLOSELY = 10
# In lines.
SIDE_BY_SIDE = 8

_HEADING = re.compile(r"(.{1,120}?)(?: › |: |：)")


@dataclass(frozen=True, eq=False)
class Candidate:
    own: Clause
    other: Clause
    other_is_later: bool
    is_sibling: bool
    """The two were written together, side by side under one heading."""
    meaning: float
    """The cosine of their vectors, or 0 without an embedder."""
    wording: float
    """The cosine of their terms, weighed by rarity."""

    @property
    def likeness(self) -> float:
        return self.meaning + self.wording

    @property
    def older(self) -> Clause:
        return self.own if self.other_is_later else self.other

    @property
    def newer(self) -> Clause:
        return self.other if self.other_is_later else self.own


class Likeness:
    """Measures texts of one scope against each other, and remembers what it has read."""

    def __init__(self, rarity: Callable[[str], float], embed: Embed | None) -> None:
        self.vectors: dict[str, Floats] = {}
        """Put stored ones here, and they are not made again."""
        self.clauses_in = cache(clauses_in)
        self._rarity, self._embed = rarity, embed
        self._weights = cache(self._weigh)

    def lacks_vector(self, text: str) -> bool:
        return self._embed is not None and text not in self.vectors

    def embed(self, texts: Iterable[str]) -> None:
        if self._embed and (missing := [text for text in dict.fromkeys(texts) if text not in self.vectors]):
            self.vectors.update(zip(missing, self._embed(missing), strict=True))

    def meaning(self, a: str, b: str) -> float:
        return float(self.vectors[a] @ self.vectors[b]) if self._embed else 0.0

    def wording(self, a: str, b: str) -> float:
        first, second = self._weights(a), self._weights(b)
        return math.fsum(first[term] * second[term] for term in first.keys() & second.keys())

    def _weigh(self, text: str) -> Mapping[str, float]:
        weights = {term: self._rarity(term) for term in query_terms(text)}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}


def rank_candidates(
    own: Clause,
    neighbours: Sequence[str],
    likeness: Likeness,
    *,
    later: Collection[str] = (),
    beside: Collection[str] = (),
) -> list[Candidate]:
    """The likest clauses of its neighbours, best first.

    `later` names the neighbours that were said after it, and `beside` those written with it, within `SIDE_BY_SIDE`.
    """
    likeness.embed([own.text, *neighbours])

    def promise(text: str) -> float:
        wording = max(likeness.wording(own.text, clause.text) for clause in likeness.clauses_in(text))
        return wording + likeness.meaning(own.text, text)

    def candidate(other: Clause) -> Candidate:
        measures = likeness.meaning(own.text, other.text), likeness.wording(own.text, other.text)
        is_sibling = other.whole in beside and heading != "" and heading == heading_of(other.whole)
        return Candidate(own, other, other.whole in later, is_sibling, *measures)

    key, heading = normalise(own.text), heading_of(own.whole)
    closest = sorted(dict.fromkeys(neighbours), key=promise, reverse=True)[:READ_CLOSELY]
    # Of a note that was written again with changes, only the changed sentences tell how the two relate.
    others = [
        other
        for clauses in map(likeness.clauses_in, closest)
        if not ((own.remainder or len(clauses) > 1) and any(normalise(one.text) == key for one in clauses))
        for other in clauses
    ]
    likeness.embed(other.text for other in others)
    return sorted(map(candidate, others), key=lambda one: one.likeness, reverse=True)[:READ_CLOSELY]


def heading_of(text: str) -> str:
    """An imported line begins with the headings that it stood under. This is the first."""
    return found[1] if (found := _HEADING.match(text)) else ""


def closest_clauses(own: str, other: str) -> tuple[Clause, Clause] | None:
    """By shared terms alone, for two memories that are known to conflict. None if one has all of the other's."""
    likeness = Likeness(lambda _term: 1.0, embed=None)
    candidates = [one for clause in clauses_in(own) for one in rank_candidates(clause, [other], likeness)]
    best = max(candidates, key=lambda one: one.likeness, default=None)
    return (best.own, best.other) if best else None
