"""Lays the map out. Places are percentages, so that the drawing stretches and its lettering does not."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from memoryhub.core.access import Actor
from memoryhub.reports.map import Cell, Point, Quadrant, map_of, texts_of
from memoryhub.reports.score_table import ScoreTable
from memoryhub.schemas.policy import Policy
from memoryhub.scoring import importance, trust

MOST_DOTS = 200
MOST_DOTS_IN_A_CELL = 10
SHADES = 5
# Scores closer than this would be drawn on top of each other.
SPOT = 0.025
FAN_PIXELS = 6.5
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@dataclass(frozen=True)
class Box:
    trust: tuple[float, float]
    importance: tuple[float, float]

    @property
    def x(self) -> str:
        return _percent(self.trust[0])

    @property
    def y(self) -> str:
        return _percent(1 - self.importance[1])

    @property
    def width(self) -> str:
        return _percent(self.trust[1] - self.trust[0])

    @property
    def height(self) -> str:
        return _percent(self.importance[1] - self.importance[0])


@dataclass(frozen=True)
class Region:
    quadrant: Quadrant
    name: str
    meaning: str
    box: Box


@dataclass(frozen=True)
class Bin:
    cell: Cell
    box: Box
    count: int
    shade: int


@dataclass(frozen=True)
class Dot:
    memory_id: UUID
    text: str
    quadrant: Quadrant
    x: str
    y: str
    nudge: str


@dataclass(frozen=True)
class Plot:
    total: int
    counts: list[tuple[Region, int]]
    corner: Box
    bins: list[Bin]
    dots: list[Dot]


def regions() -> dict[Quadrant, Region]:
    doubtful, trusted = (0.0, trust.HIGH), (trust.HIGH, 1.0)
    minor, major = (0.0, importance.HIGH), (importance.HIGH, 1.0)
    described = (
        Region(
            Quadrant.WORTH_CONFIRMING,
            _("Worth confirming"),
            _("Important, with little support. Never proposed for pruning."),
            Box(doubtful, major),
        ),
        Region(Quadrant.SAFE, _("Safe"), _("Important and well supported."), Box(trusted, major)),
        Region(
            Quadrant.NOISE, _("Noise"), _("Little support and little importance. Pruned first."), Box(doubtful, minor)
        ),
        Region(
            Quadrant.MAY_BE_DEMOTED,
            _("May be demoted"),
            _("Well supported, but minor. May leave default recall when the budget is tight."),
            Box(trusted, minor),
        ),
    )
    return {region.quadrant: region for region in described}


def plot_of(actor: Actor, policy: Policy, counted: ScoreTable | None) -> Plot:
    """A store that is drawn from its census is too large for dots."""
    points = map_of(actor) if counted is None else {}
    sizes = {cell: len(its) for cell, its in points.items()} if counted is None else counted.cell_sizes()
    total = sum(sizes.values())
    most_apart = MOST_DOTS_IN_A_CELL if points and total <= MOST_DOTS else 0
    crowded = {cell: size for cell, size in sizes.items() if size > most_apart}
    apart = [point for cell, its in points.items() if cell not in crowded for point in its]
    fullest = max(crowded.values(), default=0)
    return Plot(
        total=total,
        counts=[
            (region, sum(size for cell, size in sizes.items() if cell.quadrant == quadrant))
            for quadrant, region in regions().items()
        ],
        corner=Box((0.0, policy.prune_below_trust), (0.0, policy.spare_from_importance)),
        bins=[
            Bin(cell, Box(cell.trust, cell.importance), count, _shade(count, fullest))
            for cell, count in crowded.items()
        ],
        dots=list(_dots(sorted(apart), texts_of(actor, apart))),
    )


def _dots(points: list[Point], texts: dict[UUID, str]) -> Iterator[Dot]:
    """Memories from one source start with the same scores. They fan out in a spiral, so that each can be picked."""
    taken: Counter[tuple[int, int]] = Counter()
    for point in points:
        spot = (round(point.trust / SPOT), round(point.importance / SPOT))
        radius, angle = FAN_PIXELS * math.sqrt(taken[spot] + 0.6) if taken[spot] else 0, GOLDEN_ANGLE * taken[spot]
        taken[spot] += 1
        yield Dot(
            memory_id=point.id,
            text=texts.get(point.id, ""),
            quadrant=point.cell.quadrant,
            x=_percent(point.trust),
            y=_percent(1 - point.importance),
            nudge=f"{radius * math.cos(angle):.1f} {radius * math.sin(angle):.1f}",
        )


def _shade(count: int, fullest: int) -> int:
    """On a log scale, since a few cells hold most of a store."""
    return math.ceil(SHADES * (math.log1p(count) / math.log1p(fullest)))


def _percent(share: float) -> str:
    return f"{share:.2%}"
