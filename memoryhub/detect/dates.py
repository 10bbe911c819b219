"""Dates and weekdays, in English and Chinese. Patterns expect lower-case, Simplified text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memoryhub.detect.numerals import read_number

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_CHINESE_WEEKDAYS = {name: number for number, name in enumerate("一二三四五六日")} | {"天": 6}

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?(?![a-z])|(?:星期|礼拜|周)[一二三四五六日天](?!次))"

_YEAR = r"(?P<year>[12][0-9]{3})(?![0-9])"
_DAY = r"(?P<day>3[01]|[12][0-9]|0?[1-9])(?:st|nd|rd|th)?(?![0-9a-z]|[:.][0-9])"
_SMALL = "(?:[0-9]{1,2}|[零一二两三四五六七八九十]{1,3})"

_DATES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/](?P<month>[01]?[0-9])[-/](?P<day>[0-3]?[0-9])(?![0-9])",
        rf"{_DAY} (?:of )?(?P<month>{_MONTH})(?:,? {_YEAR})?",
        rf"(?P<month>{_MONTH})\.? (?:the )?{_DAY}(?:,? {_YEAR})?",
        rf"(?P<month>{_MONTH}),? {_YEAR}",
        # Alone, a month needs a preposition to tell it from a name or a verb.
        rf"(?:(?<=\bin )|(?<=\bto )|(?<=\buntil )|(?<=\bend of ))(?P<month>{_MONTH})(?!')",
        rf"(?:(?P<year>[0-9]{{4}}|[〇零一二三四五六七八九]{{4}}) ?年 ?)?(?P<month>{_SMALL}) ?月份?"
        rf"(?: ?(?P<day>{_SMALL}) ?[日号])?",
    )
)
# Every date holds one of these, and few other texts do.
_DATE_CUE = re.compile(rf"{_MONTH}|月|[0-9][-/][0-9]")


class WrittenDate(NamedTuple):
    """A date as written: parts may be missing, and it may not exist in the calendar."""

    year: int | None
    month: int
    day: int | None


def date_at(text: str, position: int) -> re.Match[str] | None:
    """Match a date that starts at this position."""
    return next(filter(None, (pattern.match(text, position) for pattern in _DATES)), None)


def may_hold_a_date(text: str) -> bool:
    """A quick test before `find_dates`."""
    return bool(_DATE_CUE.search(text))


def find_dates(text: str) -> Iterator[re.Match[str]]:
    """Yield a text's dates. Those such as 03/04/2026, which can be read two ways, are not among them."""
    end = 0
    for word in re.finditer(r"[a-z0-9]+|\w", text):
        if word.start() >= end and (match := date_at(text, word.start())):
            end = match.end()
            yield match


def read_date(match: re.Match[str]) -> WrittenDate:
    """Read a match of `date_at`."""
    parts = match.groupdict()
    year, month, day = parts.get("year"), parts["month"], parts.get("day")
    return WrittenDate(
        year=int(read_number(year)) if year else None,
        month=_MONTHS.index(month[:3]) + 1 if month[:3] in _MONTHS else int(read_number(month)),
        day=int(read_number(day)) if day else None,
    )


def read_weekday(text: str) -> int:
    """Read a match of `WEEKDAY`. Monday is 0."""
    return _WEEKDAYS.index(text[:3]) if text.isascii() else _CHINESE_WEEKDAYS[text[-1]]
