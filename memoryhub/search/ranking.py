"""What is relevant to a query: keywords and meaning together."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np

from memoryhub.language import query_terms
from memoryhub.search.index import Hit, Index, Selection, _best, _rarity, search
from memoryhub.search.vectors import Vector

UNRELATED = 0.3


class Ranked(NamedTuple):
    item_id: UUID
    score: float
    keywords: float
    meaning: float | None
    nearby: float


def rank(
    indexes: Sequence[Index], query: str, vector: Vector | None, selection: Selection, limit: int
) -> list[Ranked]:
    matched = dict(search(indexes, query_terms(query), selection, limit))
    close = {} if vector is None else dict(nearest(indexes, vector, selection, limit))
    ids = matched.keys() | {item_id for item_id, cosine in close.items() if cosine > UNRELATED}
    cosines = {} if vector is None else similarities(indexes, vector, ids)
    best = max(matched.values(), default=1.0)
    ranked = []
    for item_id in ids:
        keywords, meaning = matched.get(item_id, 0.0) / best, cosines.get(item_id)
        score = keywords if meaning is None else (keywords + min(max(meaning, 0.0), 1.0)) / 2
        ranked.append(Ranked(item_id, score, keywords, meaning, 0.0))
    return sorted(ranked, key=lambda one: (one.score, one.item_id), reverse=True)[:limit]


def nearest(indexes: Sequence[Index], vector: Vector, selection: Selection, limit: int) -> list[Hit]:
    hits = []
    for index in indexes:
        cosines = index.cosines(vector)
        shifted = np.nan_to_num(cosines + 2) * index.selected(selection)
        hits += [Hit(index.ids[slot], float(cosines[slot])) for slot in _best(shifted, limit)]
    return sorted(hits, key=lambda hit: (hit.score, hit.item_id), reverse=True)[:limit]


def similarities(indexes: Sequence[Index], vector: Vector, item_ids: Iterable[UUID]) -> dict[UUID, float]:
    return {one: float(other @ vector) for one in item_ids if (other := vector_of(indexes, one)) is not None}


def vector_of(indexes: Sequence[Index], item_id: UUID) -> Vector | None:
    return next((vector for index in indexes if (vector := index.vector_of(item_id)) is not None), None)


def rarity_in(indexes: Sequence[Index]) -> Callable[[str], float]:
    size = sum(map(len, indexes))
    return lambda term: _rarity(sum(len(index.holding(term)) for index in indexes), size)
