"""Where a workspace's active memories lie on trust and importance."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum, auto
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.models import Memory, Proposal, ProposalItem
from memoryhub.review.survey import surely_doubted, surely_trusted
from memoryhub.scoring import importance, trust
from memoryhub.vocabulary import ProposalKind, ProposalStatus, Tier

# The quadrants' borders fall on this grid, so that no cell lies in two of them.
COLUMNS, ROWS = 10, 20
SUPPORT_FIELDS = ("support_level", "supported_at", "backing")
WEIGHT_FIELDS = ("weight_level", "weighed_at", "protected")


class Quadrant(StrEnum):
    WORTH_CONFIRMING = auto()
    SAFE = auto()
    NOISE = auto()
    MAY_BE_DEMOTED = auto()

    @property
    def is_important(self) -> bool:
        return self in (Quadrant.SAFE, Quadrant.WORTH_CONFIRMING)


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


def map_of(actor: Actor) -> dict[Cell, list[Point]]:
    """Only the cells that hold something."""
    cells = defaultdict(list)
    rows = score_rows(access.visible_memories(actor).active()).iterator()
    for point in points_of(rows, disputed_ids(actor)):
        cells[point.cell].append(point)
    return dict(sorted(cells.items()))


def quadrant_sizes(actor: Actor) -> dict[Quadrant, int]:
    """The database counts the memories whose place is plain, which is most. The others are scored."""
    memories, now = access.visible_memories(actor).active(), timezone.now()
    in_conflict = Q(pk__in=ProposalItem.objects.filter(proposal__in=_open_conflicts(actor)).values("memory_id"))
    unimportant = Q(tier=Tier.FACT, weight_level=0)
    doubted = unimportant & surely_doubted(trust.HIGH, now)
    trusted = unimportant & surely_trusted(trust.HIGH, now) & ~in_conflict
    counts = memories.aggregate(doubted=Count("pk", doubted), trusted=Count("pk", trusted))
    sizes = Counter({Quadrant.NOISE: counts["doubted"], Quadrant.MAY_BE_DEMOTED: counts["trusted"]})
    others = score_rows(memories.exclude(doubted | trusted)).iterator()
    sizes.update(point.cell.quadrant for point in points_of(others, disputed_ids(actor)))
    return {quadrant: sizes[quadrant] for quadrant in Quadrant}


def texts_of(actor: Actor, points: Iterable[Point]) -> dict[UUID, str]:
    memories = access.visible_memories(actor).filter(pk__in=[point.id for point in points])
    return dict(memories.values_list("id", "text"))


def disputed_ids(actor: Actor, among: Collection[UUID] | None = None) -> set[UUID]:
    conflicts = _open_conflicts(actor)
    if among is None:
        items = ProposalItem.objects.filter(proposal__in=conflicts)
    else:
        items = ProposalItem.objects.filter(Exists(conflicts.filter(pk=OuterRef("proposal"))), memory__in=among)
    return {memory_id for memory_id, peers in items.values_list("memory_id", "peers") if peers}


def _open_conflicts(actor: Actor) -> QuerySet[Proposal]:
    return access.visible_proposals(actor).filter(kind=ProposalKind.CONFLICT, status=ProposalStatus.OPEN)


def score_rows(memories: QuerySet[Memory]) -> QuerySet[Memory, Any]:
    """Bare columns: building a model for each row would take several times as long."""
    return memories.values_list("id", "tier", *SUPPORT_FIELDS, *WEIGHT_FIELDS)


def points_of(rows: Iterable[Any], disputed: Collection[UUID]) -> Iterator[Point]:
    now = timezone.now()
    for memory_id, tier, support, supported_at, backing, weight, weighed_at, protected in rows:
        yield Point(
            memory_id,
            trust.score(trust.Support(support, supported_at, backing), now, disputed=memory_id in disputed),
            importance.score(importance.Weight(weight, weighed_at, protected), tier, now),
        )
