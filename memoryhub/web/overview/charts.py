"""The geometry of charts, in a box of 100 by 100 that the page stretches. Their words are HTML, and keep their size."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

BOX = 100
BAR_SHARE = 0.72
# A count above nought stays visible beside a huge one.
LEAST_VISIBLE = 1.5


class Column(NamedTuple):
    label: str
    values: tuple[int, ...]
    """One for each series."""


class Bar(NamedTuple):
    path: str
    series: int
    label: str
    value: int


@dataclass(frozen=True, kw_only=True)
class Chart:
    title: str
    summary: str
    heading: str
    """Of the labels, in the table that stands for the picture."""
    series: tuple[str, ...]
    columns: list[Column]

    @property
    def peak(self) -> int:
        return max(sum(column.values) for column in self.columns)

    @property
    def bars(self) -> list[Bar]:
        """The series are stacked."""
        bars, step, peak = [], BOX / len(self.columns), self.peak
        for place, column in enumerate(self.columns):
            left, top = step * (place + (1 - BAR_SHARE) / 2), float(BOX)
            for series, value in enumerate(column.values):
                if value:
                    height = max(BOX * value / peak, LEAST_VISIBLE)
                    top -= height
                    bars.append(Bar(rectangle(left, top, step * BAR_SHARE, height), series, column.label, value))
        return bars

    @property
    def line(self) -> str:
        step, peak = BOX / (len(self.columns) - 1), self.peak or 1
        heights = (BOX * sum(column.values) / peak for column in self.columns)
        return "M" + " ".join(f"{place * step:.2f},{BOX - height:.2f}" for place, height in enumerate(heights))


def rectangle(left: float, top: float, width: float, height: float) -> str:
    return f"M{left:.2f},{top:.2f}h{width:.2f}v{height:.2f}h{-width:.2f}z"


def square_from_centre(share: float, *, rightwards: bool, upwards: bool) -> str:
    """Its area is that share of its quarter of the box."""
    centre = BOX / 2
    side = max(centre * sqrt(share), LEAST_VISIBLE) if share else 0
    return rectangle(centre if rightwards else centre - side, centre - side if upwards else centre, side, side)
