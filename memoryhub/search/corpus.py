"""Several indexes seen as one, for the length of one search."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence, Set
from functools import cached_property
from itertools import accumulate
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memoryhub.search.arrays import NO_SLOT, Mask, Scores, Slots, view
from memoryhub.search.index import Index, Selection
from memoryhub.search.timeline import NO_CONVERSATION
from memoryhub.search.vectors import Vector

# A few hundred vectors show what is usual as well as all of them.
SAMPLE = 500


class Corpus:
    """Its slots are those of the indexes, laid end to end. At least one index must hold something."""

    def __init__(self, indexes: Sequence[Index], selection: Selection) -> None:
        self._indexes = [index for index in indexes if len(index)]
        *self._starts, self.slot_count = accumulate((len(index.ids) for index in self._indexes), initial=0)
        self._holders: dict[str, Slots] = {}
        self.size = sum(map(len, self._indexes))
        self.mean_length = max(sum(index.total_length for index in self._indexes) / self.size, 1)
        self.has_turns = any(len(index.timeline) for index in self._indexes)
        self.selected: Mask = np.concatenate([index.selected(selection) for index in self._indexes])

    def id_at(self, slot: int) -> UUID:
        index, own_slot = self._locate(slot)
        return index.ids[own_slot]

    def terms_at(self, slot: int) -> set[str]:
        index, own_slot = self._locate(slot)
        return set(index.terms[own_slot].split())

    def holding(self, term: str) -> Slots:
        if term not in self._holders:
            parts = [index.holding(term) + start for index, start in zip(self._indexes, self._starts, strict=True)]
            self._holders[term] = np.concatenate(parts)
        return self._holders[term]

    def frequency(self, term: str) -> int:
        return sum(index.frequency(term) for index in self._indexes)

    def measurable(self, vector: Vector | None) -> Mask:
        """The selected slots whose vectors can be compared with this one."""
        if vector is None:
            return np.zeros_like(self.selected)
        mask: Mask = self.selected & np.concatenate([index.comparable_with(vector) for index in self._indexes])
        return mask

    def sample(self, vector: Vector) -> Slots:
        """Of the measurable slots, evenly spread."""
        slots = np.flatnonzero(self.measurable(vector))
        return slots[:: len(slots) // SAMPLE + 1]

    def near(self, vector: Vector) -> Slots:
        """As `Index.near`."""
        parts = zip(self._indexes, self._starts, np.split(self.selected, self._starts[1:]), strict=True)
        return np.concatenate([index.near(vector, selected) + start for index, start, selected in parts])

    def cosines(self, vector: Vector) -> Scores:
        """NaN where there is no vector."""
        return np.concatenate([index.cosines(vector) for index in self._indexes])

    def cosines_at(self, vector: Vector, slots: Slots) -> Scores:
        """The slots must be in order."""
        parts = zip(self._indexes, self._starts, np.split(slots, slots.searchsorted(self._starts[1:])), strict=True)
        return np.concatenate([index.cosines(vector, own - start) for index, start, own in parts])

    def spoken_by_any(self, terms: Set[str]) -> Mask:
        """The turns of the speakers whom the terms name."""
        return np.concatenate([index.timeline.spoken_by_any(terms) for index in self._indexes])

    @cached_property
    def lengths(self) -> NDArray[np.uint32]:
        return self._joined(lambda index: index.lengths)

    @cached_property
    def days(self) -> NDArray[np.int32]:
        return self._joined(lambda index: index.timeline.days)

    @cached_property
    def is_turn(self) -> Mask:
        mask: Mask = self._joined(lambda index: index.timeline.conversations) != NO_CONVERSATION
        return mask

    @cached_property
    def conversations(self) -> Slots:
        """For each turn, a number below `slot_count` that only the turns of its conversation share."""
        # Codes count from 1, so this also gives a memory NO_SLOT.
        return self._shifted(lambda index: view(index.timeline.conversations) - 1)

    @cached_property
    def previous(self) -> Slots:
        return self._shifted(lambda index: view(index.timeline.previous))

    @cached_property
    def following(self) -> Slots:
        return self._shifted(lambda index: view(index.timeline.following))

    def _locate(self, slot: int) -> tuple[Index, int]:
        number = bisect_right(self._starts, slot) - 1
        return self._indexes[number], slot - self._starts[number]

    def _joined(self, column: Callable[[Index], "array[int]"]) -> NDArray[Any]:
        return np.concatenate([view(column(index)) for index in self._indexes])

    def _shifted(self, slots_of: Callable[[Index], NDArray[np.int32]]) -> Slots:
        parts = zip(map(slots_of, self._indexes), self._starts, strict=True)
        return np.concatenate([np.where(own == NO_SLOT, NO_SLOT, own + start) for own, start in parts], dtype=np.intp)
