"""Where a workspace's active memories lie on trust and importance."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.models import Memory, ProposalItem
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.paging import Page, first_page
from memoryhub.scoring import importance, trust
from memoryhub.vocabulary import ProposalKind, ProposalStatus

# The quadrants' borders fall on this grid, so that no cell lies in two of them.
COLUMNS, ROWS = 10, 20
SUPPORT_FIELDS = ("support_level", "supported_at", "backing")
WEIGHT_FIELDS = ("weight_level", "weighed_at", "protected")


class Quadrant(StrEnum):
    WORTH_CONFIRMING = auto()
    SAFE = auto()
    NOISE = auto()
    MAY_BE_DEMOTED = auto()


class Cell(NamedTuple):
    column: int
    row: int

    @property
    def trust(self) -> tuple[float, float]:
        return self.column / COLUMNS, (self.column + 1) / COLUMNS

    @property
    def importance(self) -> tuple[float, float]:
        return self.row / ROWS, (self.row + 1) / ROWS

    @property
    def quadrant(self) -> Quadrant:
        is_trusted = self.trust[0] >= trust.HIGH
        if self.importance[0] >= importance.HIGH:
            return Quadrant.SAFE if is_trusted else Quadrant.WORTH_CONFIRMING
        return Quadrant.MAY_BE_DEMOTED if is_trusted else Quadrant.NOISE


class Point(NamedTuple):
    id: UUID
    trust: float
    importance: float

    @property
    def cell(self) -> Cell:
        return Cell(min(int(self.trust * COLUMNS), COLUMNS - 1), min(int(self.importance * ROWS), ROWS - 1))


@dataclass(frozen=True)
class Map:
    cells: dict[Cell, list[Point]]
    """Only those that hold something."""

    @property
    def total(self) -> int:
        return sum(map(len, self.cells.values()))

    def within(self, region: Quadrant | Cell) -> list[Point]:
        return [point for cell, points in self.cells.items() if region in (cell, cell.quadrant) for point in points]


def map_of(actor: Actor) -> Map:
    cells = defaultdict(list)
    for point in _points(actor):
        cells[point.cell].append(point)
    return Map(dict(sorted(cells.items())))


def texts_of(actor: Actor, points: Iterable[Point]) -> dict[UUID, str]:
    memories = access.visible_memories(actor).filter(pk__in=[point.id for point in points])
    return dict(memories.values_list("id", "text"))


def list_points(actor: Actor, points: Iterable[Point], *, cursor: UUID | None, limit: int) -> Page[Memory]:
    """Newest first. The database does not know the scores, so the page is cut here."""
    ids = sorted((point.id for point in points if cursor is None or point.id < cursor), reverse=True)
    page = first_page(access.visible_memories(actor).filter(pk__in=ids[: limit + 1]).order_by("-pk"), limit)
    load_disputes(page.items)
    return page


def disputed_ids(actor: Actor) -> set[UUID]:
    conflicts = access.visible_proposals(actor).filter(kind=ProposalKind.CONFLICT, status=ProposalStatus.OPEN)
    items = ProposalItem.objects.filter(proposal__in=conflicts)
    return {memory_id for memory_id, peers in items.values_list("memory_id", "peers") if peers}


def _points(actor: Actor) -> Iterator[Point]:
    """From bare columns: building a model for each row would take several times as long."""
    now, disputed = timezone.now(), disputed_ids(actor)
    rows = access.visible_memories(actor).active().values_list("id", "tier", *SUPPORT_FIELDS, *WEIGHT_FIELDS)
    for memory_id, tier, support, supported_at, backing, weight, weighed_at, protected in rows.iterator():
        yield Point(
            memory_id,
            trust.score(trust.Support(support, supported_at, backing), now, disputed=memory_id in disputed),
            importance.score(importance.Weight(weight, weighed_at, protected), tier, now),
        )
