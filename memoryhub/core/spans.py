"""How long ago something was, in words."""

from datetime import datetime
from typing import Any

from django.utils.timesince import TIME_STRINGS, timesince
from django.utils.translation import npgettext_lazy

# Django's Chinese for these reads as a date: "5 months ago" becomes "before May".
_UNITS: dict[str, Any] = {
    **TIME_STRINGS,
    "month": npgettext_lazy("span", "%(num)d month", "%(num)d months", "num"),
    "day": npgettext_lazy("span", "%(num)d day", "%(num)d days", "num"),
}


def span_since(moment: datetime) -> str:
    return timesince(moment, time_strings=_UNITS, depth=1)
