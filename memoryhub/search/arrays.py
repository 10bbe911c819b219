"""Columns that grow cheaply and are read through NumPy. A slot is a position in all of an index's columns."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]
Slots = NDArray[np.intp]

NO_SLOT = -1
NO_SLOTS: Slots = np.empty(0, np.intp)


def view(column: "array[Any]") -> NDArray[Any]:
    """Shares the column's memory, so it must be dropped before the column grows."""
    return np.frombuffer(column, dtype=column.typecode)


def best(scores: Scores, eligible: Mask, limit: int) -> list[int]:
    """The eligible slots that score highest, in no order. Of equal scores, the later slots are taken."""
    slots = np.flatnonzero(eligible)
    if len(slots) > limit > 0:
        values = scores[slots]
        cut = np.partition(values, -limit)[-limit]
        better, tied = slots[values > cut], slots[values == cut]
        slots = np.concatenate([better, tied[len(better) - limit :]])
    return [int(slot) for slot in slots[:limit]]
