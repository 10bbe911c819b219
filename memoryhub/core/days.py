"""Times that were given as a day alone, and so are that day in every time zone."""

from datetime import date, datetime, time

from django.utils import timezone


def is_a_day(moment: datetime) -> bool:
    """A date without a time is stored as its first second or, if something lasts through it, as its last."""
    return moment.time() in (time.min, time.max.replace(microsecond=0))


def day_of(moment: datetime) -> date:
    return moment.date() if is_a_day(moment) else timezone.localdate(moment)
