"""When backups are due, by the clocks of one time zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

HOURS_A_DAY = 24
HOURS_A_WEEK = 7 * HOURS_A_DAY


@dataclass(frozen=True, kw_only=True)
class Timetable:
    """A time that the clocks skip falls just as far past the jump. One that they repeat counts once, unless hourly."""

    every_hours: int
    """A week, or a divisor of a day."""
    at: time
    weekday: int
    zone: ZoneInfo

    def next_after(self, moment: datetime) -> datetime:
        return min(due for due in self._around(moment) if due > moment)

    def last_due(self, moment: datetime) -> datetime:
        return max(due for due in self._around(moment) if due <= moment)

    def _around(self, moment: datetime) -> Iterator[datetime]:
        today = moment.astimezone(self.zone).date()
        reach = self.every_hours // HOURS_A_DAY + 1
        for days in range(-reach, reach + 1):
            yield from self._on(today + timedelta(days=days))

    def _on(self, day: date) -> Iterator[datetime]:
        if self.every_hours == HOURS_A_WEEK and day.weekday() != self.weekday:
            return
        step = min(self.every_hours, HOURS_A_DAY)
        for hour in range(self.at.hour % step, HOURS_A_DAY, step):
            for fold in (0, 1) if step == 1 else (0,):
                # In UTC, since Python compares two times of one zone by the clock alone.
                yield datetime.combine(day, time(hour, self.at.minute, fold=fold), self.zone).astimezone(UTC)
