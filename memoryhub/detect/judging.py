"""Which pairs of memories are worth the judge model, and what its answers mean."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memoryhub.detect.pairs import compare
from memoryhub.detect.verdicts import Relation, Rule, Verdict
from memoryhub.language.scripts import fold_characters

METHOD_VERSION = 1

Entail = Callable[[Sequence[tuple[str, str]]], NDArray[np.float32]]

_CLOSE = 0.8
_SURE = 0.9


class Neighbour(NamedTuple):
    text: str
    similarity: float
    is_older: bool


class Lead(NamedTuple):
    position: int
    likelihood: float


class Comparison(NamedTuple):
    older: str
    newer: str
    similarity: float


def shortlist(text: str, neighbours: Sequence[Neighbour], rarity: Callable[[str], float]) -> list[Lead]:
    """Return the neighbours that are worth the judge, likeliest first."""
    leads = [Lead(position, one.similarity) for position, one in enumerate(neighbours) if one.similarity >= _CLOSE]
    return sorted(leads, key=lambda lead: -lead.likelihood)[:1]


def judge_pairs(pairs: Sequence[Comparison], entail: Entail) -> list[Verdict | None]:
    """Return the final verdict on each pair."""
    return [compare(pair.older, pair.newer) or _judge(pair, entail) for pair in pairs]


def _judge(pair: Comparison, entail: Entail) -> Verdict | None:
    older, newer = fold_characters(pair.older), fold_characters(pair.newer)
    entailment, _, contradiction = entail([(older, newer), (newer, older)]).min(axis=0)
    if contradiction >= _SURE:
        return Verdict(Relation.CONFLICT, Rule.INCOMPATIBLE, float(contradiction))
    return Verdict(Relation.DUPLICATE, Rule.REWORDED, float(entailment)) if entailment >= _SURE else None
