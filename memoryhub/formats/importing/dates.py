"""Dates as files spell them. One without a zone is in UTC, and the order of day and month is never guessed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from memoryhub.formats.importing.base import DateOrder

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
MONTH_NUMBERS = {name[:end].lower(): number for number, name in enumerate(MONTHS, 1) for end in (3, 4, None)}

LONGEST_DATE = 64
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# From 1927 to 2173, and from 1973 to 2286. Other numbers are more likely to be years or counts.
EXCEL_SERIALS = (10_000, 100_000)
UNIX_SECONDS = (10**8, 10**10)
UNITS_IN_A_SECOND = (1, 10**3, 10**6, 10**9)
FIRST_SHORT_YEAR = 1969  # As in POSIX.
MINGUO_OFFSET = 1911

NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d\d?)?")
COMPACT = re.compile(r"((?:19|20)\d{6})(\d{6})?")
WEEKDAY = re.compile(r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|(?:星期|周|週)\w")
CLOCK = re.compile(
    r"(?:(?<=\d)t|\bat )?(?P<before>上午|早上|凌晨|中午|下午|晚上)? ?(?<!\d)(?P<hour>\d\d?)"
    r"(?:[:时時点點](?P<minute>\d\d?)分?(?::?(?P<second>\d\d?)(?P<fraction>[.,]\d+)?秒?)?|[时時点點]|(?= ?[ap]\.?m\b))"
    r" ?(?P<after>[ap]\.?m\b\.?)? ?(?:z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?: utc)?)?"
)
YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年 ] ?(\d\d?) ?[-/.月 ] ?(\d\d?) ?[日号號]?")
MINGUO = re.compile(r"(?:民[國国] ?|(?=1\d\d ?年))(\d{2,3}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号號]?")
THREE_NUMBERS = re.compile(r"(\d\d?) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d{4}|\d\d?)")
_DAY, _MONTH, _GAP = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})", r"[-/., ]*"
WITH_A_MONTH_NAME = (
    re.compile(rf"{_DAY}(?: of)?{_GAP}{_MONTH}{_GAP}(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"{_MONTH}{_GAP}{_DAY}[-/., ]+(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}"),
)

Readings = Mapping[DateOrder, datetime]


def parse_date(value: object, order: DateOrder | None = None) -> datetime | None:
    """None if it is no date, or if it takes an order that is not given, as 03/04/2026 does."""
    return plain_date(value) or agreed(readings_of(value), [order] if order else DateOrder)


def plain_date(value: object) -> datetime | None:
    """A date to which no order applies: ISO 8601, Unix time, an Excel serial, Chinese, or with the month's name."""
    if isinstance(value, date):
        value = value.isoformat()
    text = _tidy(value)
    with suppress(ValueError, OverflowError):
        if NUMBER.fullmatch(text):
            return _from_number(text)
        with suppress(ValueError):
            moment = datetime.fromisoformat(text.upper())
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        day, clock = _split(text)
        if found := _plain_day(day):
            return datetime.combine(found, clock).astimezone(UTC)
    return None


def readings_of(value: object) -> Readings:
    """What a date such as 03/04/2026 means in each order that it can be in."""
    try:
        text, clock = _split(_tidy(value))
    except ValueError:
        return {}
    if not (match := THREE_NUMBERS.fullmatch(text)):
        return {}
    first, second, third = match.groups()
    arrangements = {
        DateOrder.DMY: (third, second, first),
        DateOrder.MDY: (third, first, second),
        DateOrder.YMD: (first, second, third),
    }
    readings = {}
    for order, (year, month, day) in arrangements.items():
        with suppress(ValueError, OverflowError):
            readings[order] = datetime.combine(date(_year(year), int(month), int(day)), clock).astimezone(UTC)
    return readings


def agreed(readings: Readings, orders: Iterable[DateOrder]) -> datetime | None:
    """The one date that those orders leave."""
    left = {readings[order] for order in orders if order in readings}
    return left.pop() if len(left) == 1 else None


def in_words(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


def _tidy(value: object) -> str:
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()) if len(text) <= LONGEST_DATE else ""


def _from_number(text: str) -> datetime | None:
    if match := COMPACT.fullmatch(text):
        return datetime.fromisoformat(f"{match[1]}T{match[2] or '00'}Z")
    number = float(text.replace(",", "."))
    if EXCEL_SERIALS[0] <= number < EXCEL_SERIALS[1]:
        return EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    for units in UNITS_IN_A_SECOND:
        if UNIX_SECONDS[0] <= number / units < UNIX_SECONDS[1]:
            return UNIX_EPOCH + timedelta(seconds=number / units)
    return None


def _split(text: str) -> tuple[str, time]:
    """The day as it is written, and the time of day."""
    match = CLOCK.search(text)
    day = f"{text[: match.start()]} {text[match.end() :]}" if match else text
    return " ".join(WEEKDAY.sub(" ", day).split()).strip(" ,.()"), _time(match) if match else time(tzinfo=UTC)


def _time(match: re.Match[str]) -> time:
    hour = int(match["hour"])
    half = match["before"] or (match["after"] or "")[:1]
    if (half in ("p", "下午", "晚上") and hour < 12) or (half == "中午" and hour < 3):
        hour += 12
    elif half in ("a", "上午", "凌晨") and hour == 12:
        hour = 0
    offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    microseconds = int((match["fraction"] or "")[1:7].ljust(6, "0"))
    zone = timezone(-offset if match["sign"] == "-" else offset)
    return time(hour, int(match["minute"] or 0), int(match["second"] or 0), microseconds, zone)


def _plain_day(text: str) -> date | None:
    if match := YEAR_FIRST.fullmatch(text):
        return date(*map(int, match.groups()))
    if match := MINGUO.fullmatch(text):
        return date(int(match[1]) + MINGUO_OFFSET, int(match[2]), int(match[3]))
    for pattern in WITH_A_MONTH_NAME:
        if (match := pattern.fullmatch(text)) and match["month"] in MONTH_NUMBERS:
            return date(_year(match["year"]), MONTH_NUMBERS[match["month"]], int(match["day"]))
    return None


def _year(digits: str) -> int:
    if len(digits) == 1:
        raise ValueError("A year has two digits or four")
    return int(digits) if len(digits) == 4 else FIRST_SHORT_YEAR + (int(digits) - FIRST_SHORT_YEAR) % 100
