"""The days that a query names, in English, in Chinese or as 2031-05-08."""

import calendar
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from memoryhub.language.scripts import fold_in_place

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>\d{4})(?!\d)"
_CHINESE_MONTHS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
# The most exact first. A month's name alone needs a preposition, since "may" and "march" are verbs too.
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?<!\d){_YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?!\d)",
        rf"(?:{_YEAR} ?年 ?)?(?P<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月(?: ?(?P<day>\d\d?) ?[日号])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH}\.? {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|during|of|last|this|early|late) {_MONTH}",
        rf"\b(?:in|during) {_YEAR}",
        rf"{_YEAR} ?年",
    )
]


class Period(NamedTuple):
    first: date
    last: date


def periods_in(query: str, years: Iterable[int]) -> list[Period]:
    """A date without a year stands for that date in each of `years`."""
    text, years = fold_in_place(query), list(years)
    periods: list[Period] = []
    for form in _FORMS:
        for match in form.finditer(text):
            periods += _periods(match.groupdict(), years)
        text = form.sub("|", text)
    return periods


def _periods(parts: dict[str, str], years: list[int]) -> Iterator[Period]:
    for year in [int(parts["year"])] if parts.get("year") else years:
        with suppress(ValueError):  # No such date.
            yield _period(year, parts.get("month"), parts.get("day"))


def _period(year: int, month_name: str | None, day: str | None) -> Period:
    if not month_name:
        return Period(date(year, 1, 1), date(year, 12, 31))
    month = _month_number(month_name)
    if day:
        return Period(date(year, month, int(day)), date(year, month, int(day)))
    return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))


def _month_number(name: str) -> int:
    if name.isdecimal():
        return int(name)
    return 1 + (_CHINESE_MONTHS.index(name) if name in _CHINESE_MONTHS else _MONTHS.index(name[:3]))
