"""The Overview's charts, in a box of 100 by 100 that the page stretches. Their words are HTML, and keep their size."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate
from math import sqrt
from typing import NamedTuple

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from memoryhub.backups.alarms import Alarm, backup_alarms
from memoryhub.backups.catalogue import backups_of_the_live_data
from memoryhub.models import Backup, User
from memoryhub.reports.census import RECENT, StoreFigures, Timeline
from memoryhub.reports.map import Quadrant
from memoryhub.review.inbox import Workload
from memoryhub.web.locales import start_of
from memoryhub.web.map_plot import Region, regions

BOX = 100
BAR_SHARE = 0.72
# A count above nought stays visible beside a huge one.
LEAST_VISIBLE = 1.5
MOST_SHOWN = 20
FAILED_HEIGHT = BOX / 3


class Days:
    """The viewer's recent days, up to the one on which the figures were counted."""

    def __init__(self, until: datetime) -> None:
        last = timezone.localdate(until)
        days = [last - timedelta(days=back) for back in reversed(range(RECENT.days))]
        self.labels = [date_format(day, "MONTH_DAY_FORMAT") for day in days]
        self._starts = [start_of(day).timestamp() for day in days]

    def totals(self, timeline: Timeline) -> list[int]:
        totals = [0] * len(self._starts)
        for slot, count in timeline.items():
            if slot >= self._starts[0]:
                totals[bisect_right(self._starts, slot) - 1] += count
        return totals


class Square(NamedTuple):
    region: Region
    memories: int
    path: str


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


class Attempt(NamedTuple):
    backup: Backup
    is_good: bool
    path: str


@dataclass(frozen=True)
class Safety:
    alarms: list[Alarm]
    last_good: Backup | None
    attempts: list[Attempt]
    """Oldest first."""


def growth(figures: StoreFigures, days: Days) -> Chart:
    written = days.totals(figures.written)
    _before, *stored = accumulate(written, initial=figures.stored - sum(written))
    numbers = {"stored": intcomma(figures.stored), "new": intcomma(sum(written)), "days": RECENT.days}
    return Chart(
        title=_("Growth"),
        summary=_("%(stored)s stored, in any status; %(new)s new in %(days)d days.") % numbers,
        heading=_("Day"),
        series=(_("Memories"),),
        columns=[Column(label, (count,)) for label, count in zip(days.labels, stored, strict=True)],
    )


def throughput(figures: StoreFigures, days: Days) -> Chart:
    people, autopilot = days.totals(figures.decided_by_people), days.totals(figures.decided_by_autopilot)
    numbers = {"people": intcomma(sum(people)), "autopilot": intcomma(sum(autopilot)), "days": RECENT.days}
    series = {_("People"): people, **({_("Autopilot"): autopilot} if any(autopilot) else {})}
    return Chart(
        title=_("Review throughput"),
        summary=_("Decided in %(days)d days: %(people)s by people, %(autopilot)s by autopilot.") % numbers,
        heading=_("Day"),
        series=tuple(series),
        columns=[Column(label, tuple(each)) for label, *each in zip(days.labels, *series.values(), strict=True)],
    )


def inbox_age(workload: Workload) -> Chart:
    ages = (_("0-1 day"), _("1-3 days"), _("3-7 days"), _("7-30 days"), _("Longer"))
    numbers = {"waiting": intcomma(workload.total), "old": intcomma(sum(workload.by_age[1:]))}
    return Chart(
        title=_("Inbox age"),
        summary=_("%(waiting)s waiting now; %(old)s for more than a day.") % numbers,
        heading=_("Waiting for"),
        series=(_("Proposals"),),
        columns=[Column(age, (count,)) for age, count in zip(ages, workload.by_age, strict=True)],
    )


def quadrants(figures: StoreFigures) -> list[Square]:
    """As on the map: trust to the right, importance upwards."""
    most = max(figures.quadrants.values(), default=0) or 1
    squares = []
    for quadrant, region in regions().items():
        count = figures.quadrants.get(quadrant, 0)
        path = square_from_centre(
            count / most,
            rightwards=quadrant in (Quadrant.SAFE, Quadrant.MAY_BE_DEMOTED),
            upwards=quadrant in (Quadrant.SAFE, Quadrant.WORTH_CONFIRMING),
        )
        squares.append(Square(region, count, path))
    return squares


def rectangle(left: float, top: float, width: float, height: float) -> str:
    return f"M{left:.2f},{top:.2f}h{width:.2f}v{height:.2f}h{-width:.2f}z"


def square_from_centre(share: float, *, rightwards: bool, upwards: bool) -> str:
    """Its area is that share of its quarter of the box."""
    centre = BOX / 2
    side = max(centre * sqrt(share), LEAST_VISIBLE) if share else 0
    return rectangle(centre if rightwards else centre - side, centre - side if upwards else centre, side, side)


def safety_for(user: User) -> Safety:
    finished = Backup.objects.exclude(state=Backup.State.RUNNING)
    latest = list(finished[:MOST_SHOWN]) if user.is_superuser else []
    attempts = [_attempt(backup, place) for place, backup in enumerate(reversed(latest))]
    return Safety(backup_alarms(user), backups_of_the_live_data().first(), attempts)


def _attempt(backup: Backup, place: int) -> Attempt:
    """A bad one is also shorter, for those who cannot tell the colours apart."""
    is_good, step = backup.is_good, BOX / MOST_SHOWN
    height = BOX if is_good else FAILED_HEIGHT
    return Attempt(backup, is_good, rectangle(place * step, BOX - height, step * BAR_SHARE, height))
