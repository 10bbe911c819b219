"""Narrows a large corpus to what could rank, so that a search costs little more than in a small one."""

from collections.abc import Sequence
from functools import cached_property
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memoryhub.search import index
from memoryhub.search.arrays import NO_SLOTS, Scores, Slots, best
from memoryhub.search.corpus import Corpus
from memoryhub.search.keywords import LENGTH_PENALTY, held_shares, weights_of
from memoryhub.search.vectors import Vector

# For each question: of the entries that have a vector, and again of those whose keywords must speak for it.
BY_KEYWORDS = 300


class Shortlist(Corpus):
    """Some of a corpus's selected memories, to be ranked. It has no turns, and is not narrowed again.

    Rarity, mean length and the usual cosine stay those of the whole.
    """

    def __init__(self, whole: Corpus, slots: Slots, sample: Slots) -> None:
        self._whole, self._slots, self._sample = whole, np.union1d(slots, sample), sample
        self.slot_count, self.size, self.mean_length = len(self._slots), whole.size, whole.mean_length
        self.has_turns, self.selected = False, np.ones(self.slot_count, np.bool_)

    def id_at(self, slot: int) -> UUID:
        return self._whole.id_at(self._slots[slot])

    def holding(self, term: str) -> Slots:
        holders = self._whole.holding(term)
        return np.flatnonzero(holders.searchsorted(self._slots, "right") > holders.searchsorted(self._slots))

    def frequency(self, term: str) -> int:
        return self._whole.frequency(term)

    def sample(self, vector: Vector) -> Slots:
        return np.searchsorted(self._slots, self._sample)

    def cosines(self, vector: Vector) -> Scores:
        return self._whole.cosines_at(vector, self._slots)

    @cached_property
    def lengths(self) -> NDArray[np.uint32]:
        return self._whole.lengths[self._slots]


def narrowed(corpus: Corpus, questions: Sequence[str], vector: Vector | None, limit: int) -> Corpus:
    """Turns are never narrowed, since each is scored by those around it."""
    if corpus.slot_count <= index.READ_WHOLE_UP_TO or corpus.has_turns or not corpus.selected.any():
        return corpus
    # Ranking needs one entry at least, even if nothing matches.
    kept, measurable = [np.array([corpus.selected.argmax()])], corpus.measurable(vector)
    for question in questions:
        shares = held_shares(corpus, weights_of(corpus, question))
        slots = np.flatnonzero((shares > 0) & corpus.selected)
        scores = shares[slots] * index.length_factors(corpus.lengths[slots], corpus.mean_length, LENGTH_PENALTY)
        kept += [
            slots[best(scores, among, max(BY_KEYWORDS, limit))] for among in (measurable[slots], ~measurable[slots])
        ]
    if vector is None:
        return Shortlist(corpus, np.concatenate(kept), NO_SLOTS)
    return Shortlist(corpus, np.concatenate([*kept, corpus.near(vector)]), corpus.sample(vector))
