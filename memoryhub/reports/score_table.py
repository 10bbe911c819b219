"""All that the map and any prune policy ask about each active memory, as arrays that answer without a scan."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from io import BytesIO
from typing import Any, Self
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.language.noise import noise_rule
from memoryhub.reports.map import COLUMNS, ROWS, SUPPORT_FIELDS, WEIGHT_FIELDS, Cell, Point, Quadrant, disputed_ids
from memoryhub.review.survey import NEVER_NOISE, Survey
from memoryhub.scoring import importance, trust
from memoryhub.vocabulary import Source

Mask = NDArray[np.bool_]

CELLS = [Cell(column, row) for column in range(COLUMNS) for row in range(ROWS)]
DAY = timedelta(days=1)
ID_BYTES = 16
READ = ("id", "text", "address", "kind", "tier", "pinned", "arc", "conversation_id", "created_at")
# The columns' types, in their order.
ROW = np.dtype(f"S{ID_BYTES}, u1, f8, f8, f8, i4, f4, f4, ?, ?, ?, ?")


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """In the order of the ids. It holds no words, so an erasure need not reach it."""

    ids: NDArray[np.bytes_]
    cells: NDArray[np.uint8]
    """Places in `CELLS`."""
    trust: NDArray[np.float64]
    """Without the cost of a dispute."""
    importance: NDArray[np.float64]
    """1 for what is pinned."""
    importance_around: NDArray[np.float64]
    arcs: NDArray[np.int32]
    """A number for each arc that a person made, and 0 for none."""
    days_old: NDArray[np.float32]
    days_unused: NDArray[np.float32]
    is_disputed: Mask
    is_confirmed: Mask
    is_never_noise: Mask
    claims_nothing: Mask

    @classmethod
    def count(cls, actor: Actor) -> Self:
        rows = np.fromiter(_rows(actor), ROW)
        return cls(*(rows[name].copy() for name in ROW.names or ()))

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        return cls(**np.load(BytesIO(stored)))

    def to_bytes(self) -> bytes:
        np.savez(stored := BytesIO(), **{column.name: getattr(self, column.name) for column in fields(self)})
        return stored.getvalue()

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def newest_id(self) -> UUID:
        return _as_id(self.ids[-1])

    def cell_sizes(self) -> dict[Cell, int]:
        """Of those that hold something."""
        return {CELLS[place]: int(size) for place, size in enumerate(np.bincount(self.cells)) if size}

    def first_ids(self, chosen: Mask, limit: int) -> list[UUID]:
        return [_as_id(one) for one in self.ids[np.flatnonzero(chosen)[:limit]]]

    def ids_within(self, region: Quadrant | Cell, *, before: UUID | None) -> Iterator[UUID]:
        """Newest first."""
        end = np.searchsorted(self.ids, np.bytes_(before.bytes)) if before else len(self)
        is_within = np.array([region in (cell, cell.quadrant) for cell in CELLS])
        return (_as_id(self.ids[place]) for place in np.flatnonzero(is_within[self.cells[:end]])[::-1])


def _rows(actor: Actor) -> Iterator[tuple[Any, ...]]:
    survey, disputed = Survey(actor.workspace), disputed_ids(actor)
    now, last_uses, arcs = survey.now, survey.last_uses, {"": 0}
    memories = access.visible_memories(actor).active().order_by("id")
    for one in memories.values_list(*READ, *SUPPORT_FIELDS, *WEIGHT_FIELDS, named=True).iterator():
        row: Any = one
        trusted = trust.score(trust.Support(row.support_level, row.supported_at, row.backing), now)
        weighed = importance.score(importance.Weight(row.weight_level, row.weighed_at, row.protected), row.tier, now)
        is_disputed = row.id in disputed
        cell = Point(row.id, trusted * trust.KEPT_IN_DISPUTE if is_disputed else trusted, weighed).cell
        yield (
            row.id.bytes,
            cell.column * ROWS + cell.row,
            trusted,
            1.0 if row.pinned else weighed,
            survey.importance_around(row.conversation_id, row.arc),
            arcs.setdefault(row.arc, len(arcs)),
            _days_between(row.created_at, now),
            _days_between(last_uses.get(row.id), now),
            is_disputed,
            row.backing == Source.CONFIRMED,
            row.kind in NEVER_NOISE,
            bool(noise_rule(row.text)) and not row.address,
        )


def _days_between(then: datetime | None, now: datetime) -> float:
    return np.inf if then is None else (now - then) / DAY


def _as_id(stored: bytes) -> UUID:
    # numpy drops the zeros at the end.
    return UUID(bytes=stored.ljust(ID_BYTES, b"\0"))
