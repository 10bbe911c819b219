from collections.abc import Iterable
from uuid import UUID

import numpy as np

from memoryhub.search.arrays import Mask
from memoryhub.search.index import Index, Selection


class Narrowed(Index):
    """A view of an index that selects only the given items. It shares the columns, and serves for one search."""

    def __init__(self, index: Index, item_ids: Iterable[UUID]) -> None:
        vars(self).update(vars(index))
        self._admitted = np.zeros(len(self.ids), dtype=np.bool_)
        self._admitted[[self._slots[item_id] for item_id in self._slots.keys() & item_ids]] = True

    def selected(self, selection: Selection) -> Mask:
        return super().selected(selection) & self._admitted
