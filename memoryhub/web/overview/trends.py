"""What each of the Overview's charts shows."""

from bisect import bisect_right
from datetime import datetime, timedelta
from itertools import accumulate
from typing import NamedTuple

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from memoryhub.queries.attention import Workload
from memoryhub.queries.census import RECENT, StoreFigures, Timeline
from memoryhub.queries.map import Quadrant
from memoryhub.web.locales import start_of
from memoryhub.web.map.plot import Region, regions
from memoryhub.web.overview.charts import Chart, Column, square_from_centre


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
    return Chart(
        title=_("Review throughput"),
        summary=_("Decided in %(days)d days: %(people)s by people, %(autopilot)s by autopilot.") % numbers,
        heading=_("Day"),
        series=(_("People"), _("Autopilot")),
        columns=[Column(label, tuple(both)) for label, *both in zip(days.labels, people, autopilot, strict=True)],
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
