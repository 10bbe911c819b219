"""Which cosines to ask a store for, since it cannot be asked for all."""

import math
from collections.abc import Mapping, Sequence
from uuid import UUID

import numpy as np

from memoryhub.search.arrays import Mask, Slots
from memoryhub.search.vectors import Store, Vector

NEAREST = 100
# pgvector's limit.
MOST_NEAREST = 1000


def ask_store(
    store: Store, vector: Vector, *, ids: Sequence[UUID], slots: Mapping[UUID, int], eligible: Mask, needed: Slots
) -> dict[int, float]:
    """By slot: the cosines of the eligible slots that are needed, or among the nearest.

    The store knows nothing of what is eligible. If its nearest would hold too little of that, all of it is measured.
    """

    def by_slot(cosines: Mapping[UUID, float]) -> dict[int, float]:
        return {slots[one]: cosine for one, cosine in cosines.items() if one in slots and eligible[slots[one]]}

    count = int(np.count_nonzero(eligible))
    if not count:
        return {}
    reach = math.ceil(NEAREST * len(slots) / count)
    near = by_slot(store.nearest(vector, reach)) if reach <= MOST_NEAREST else {}
    wanted = needed[eligible[needed]] if len(near) >= NEAREST // 2 else np.flatnonzero(eligible)
    rest = [ids[slot] for slot in wanted.tolist() if slot not in near]
    return near | by_slot(store.cosines(vector, rest)) if rest else near
