"""What is relevant to a query, by keywords and meaning together; and the look-ups behind finding pairs."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple
from uuid import UUID

import numpy as np

from memoryhub.search import archive, bm25
from memoryhub.search.arrays import Scores, best
from memoryhub.search.corpus import Corpus
from memoryhub.search.index import Hit, Index, Selection
from memoryhub.search.keywords import KeywordMatch, match_keywords
from memoryhub.search.meaning import MeaningMatch, match_meaning
from memoryhub.search.vectors import Vector

# Keywords have the larger part: a small embedder blurs names and numbers.
MEANING_SHARE = 0.35
# To hold this share of a query's keywords is convincing whatever the vectors say.
CONVINCING_KEYWORDS = 0.5
# With no vector to ask, this share must do.
CONVINCING_WITHOUT_VECTOR = 0.15
# The evidence, in multiples of what is convincing, for which the best match scores a half.
EVIDENCE_FOR_HALF = 1.0
# What scores under this share of the best is not returned.
WORTH_RETURNING = 0.15


class Ranked(NamedTuple):
    item_id: UUID
    score: float
    """From 0 to 1, and roughly comparable between queries."""
    keywords: float
    """The share of the query's terms, weighed by rarity, that the entry holds itself."""
    meaning: float | None
    """The cosine, if both vectors are there."""
    nearby: float
    """The part of the score that other turns added."""


def rank(
    indexes: Sequence[Index], query: str, vector: Vector | None, selection: Selection, limit: int
) -> list[Ranked]:
    """The best first; of equal scores, the newer id. Nothing, unless some entry matches better than by chance."""
    if not any(map(len, indexes)):
        return []
    corpus = Corpus(indexes, selection)
    keywords, meaning = match_keywords(corpus, query), match_meaning(corpus, vector)
    in_period = archive.said_in_named_period(corpus, query)
    evidence = _evidence(keywords, meaning)
    if evidence is None and not in_period.any():
        return []

    alone, scores = _blend(keywords, meaning)
    if corpus.has_turns:
        scores = archive.with_conversation(corpus, archive.with_links(corpus, scores, keywords))
        alone, scores = (archive.with_circumstances(corpus, one, keywords, in_period) for one in (alone, scores))

    top, evidence = float(scores.max()), evidence or 1.0
    scale = evidence / (evidence + EVIDENCE_FOR_HALF) / top
    ranked = [
        Ranked(
            item_id=corpus.id_at(slot),
            score=scale * float(scores[slot]),
            keywords=min(float(keywords.own[slot]), 1.0),
            meaning=None if np.isnan(meaning.cosines[slot]) else float(meaning.cosines[slot]),
            nearby=scale * max(float(scores[slot] - alone[slot]), 0.0),
        )
        for slot in best(scores, scores >= WORTH_RETURNING * top, limit)
    ]
    return sorted(ranked, key=lambda one: (one.score, one.item_id), reverse=True)


def nearest(indexes: Sequence[Index], vector: Vector, selection: Selection, limit: int) -> list[Hit]:
    """By cosine, however low."""
    hits = []
    for index in indexes:
        cosines = index.cosines(vector)
        slots = best(cosines, index.selected(selection) & ~np.isnan(cosines), limit)
        hits += [Hit(index.ids[slot], float(cosines[slot])) for slot in slots]
    return sorted(hits, key=lambda hit: (hit.score, hit.item_id), reverse=True)[:limit]


def similarities(indexes: Sequence[Index], vector: Vector, item_ids: Iterable[UUID]) -> dict[UUID, float]:
    """The cosines of those items that have a vector."""
    return {one: float(other @ vector) for one in item_ids if (other := vector_of(indexes, one)) is not None}


def vector_of(indexes: Sequence[Index], item_id: UUID) -> Vector | None:
    return next((vector for index in indexes if (vector := index.vector_of(item_id)) is not None), None)


def rarity_in(indexes: Sequence[Index]) -> Callable[[str], float]:
    """BM25's inverse document frequency. Use it only while the indexes stay as they are."""
    size = sum(map(len, indexes))
    return cache(lambda term: bm25.rarity(sum(len(index.holding(term)) for index in indexes), size))


def _evidence(keywords: KeywordMatch, meaning: MeaningMatch) -> float | None:
    """How strong the best match is, in multiples of what is convincing. None if nothing convinces."""
    strongest = float((keywords.in_context / CONVINCING_KEYWORDS + meaning.lift).max())
    unchecked = keywords.in_context[np.isnan(meaning.cosines)].max(initial=0)
    return strongest if strongest >= 1 or unchecked >= CONVINCING_WITHOUT_VECTOR else None


def _blend(keywords: KeywordMatch, meaning: MeaningMatch) -> tuple[Scores, Scores]:
    """Scores from 0 to 1, without and with the words of neighbouring turns.

    Each side is measured against its best, unless even that is unconvincing: a stray word must not bury a paraphrase.
    """
    own, in_context = keywords.own * keywords.length_factors, keywords.in_context * keywords.length_factors
    best_wording = max(float(in_context.max()), CONVINCING_KEYWORDS)
    closeness = meaning.lift / max(float(meaning.lift.max()), 1.0)
    # Where the vector is missing, keywords speak for it.
    share = MEANING_SHARE * (~np.isnan(meaning.cosines)).astype(np.float32)
    for_wording, from_meaning = (1 - share) / best_wording, share * closeness
    return for_wording * own + from_meaning, for_wording * in_context + from_meaning
