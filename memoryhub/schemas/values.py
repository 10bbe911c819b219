"""Field types that both databases, and a backup, can hold unchanged."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from memoryhub import limits
from memoryhub.errors import Invalid
from memoryhub.vocabulary import gettext as _

SURROGATE = re.compile("[\ud800-\udfff]")
_USER_KEY = re.compile(r"user[ _-]?id", re.IGNORECASE)
DIGITS_ONLY = re.compile(r"\s*[-+]?[\d._]+\s*")
EARLIEST_YEAR, LATEST_YEAR = 1000, 9000
# Room for a wrong time zone and a fast clock.
CLOCK_SKEW = timedelta(days=1)


def storable(value: Any) -> Any:
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError(_("Must not contain a NUL character"))
        if SURROGATE.search(value):
            raise ValueError(_("Must be valid Unicode, but holds a lone surrogate"))
    return value


def _visible(text: str) -> str:
    if all(character.isspace() or unicodedata.category(character) in ("Cc", "Cf") for character in text):
        raise ValueError(_("Must not be empty"))
    return text


def _not_bare_digits(value: Any) -> Any:
    # Read as Unix time, "20260304" would silently become a day in 1970.
    if isinstance(value, str) and DIGITS_ONLY.fullmatch(value):
        raise ValueError(_("Must be an ISO 8601 date or time, such as 2026-03-04T09:30:00Z"))
    return value


def _aware(moment: datetime) -> datetime:
    if not EARLIEST_YEAR <= moment.year <= LATEST_YEAR:
        message = _("The year must be between %(first)s and %(last)s")
        raise ValueError(message % {"first": EARLIEST_YEAR, "last": LATEST_YEAR})
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC)


def _not_future(moment: datetime) -> datetime:
    if moment > datetime.now(UTC) + CLOCK_SKEW:
        raise ValueError(_("Must not be in the future"))
    return moment


def _check_json(value: Any, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth > limits.METADATA_DEPTH:
            raise ValueError(_("Must not be nested more than %(most)s levels deep") % {"most": limits.METADATA_DEPTH})
        for child in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_json(child, depth + 1)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError(_("Must not contain NaN or Infinity"))
    else:
        storable(value)


def _bounded_json(metadata: dict[str, Any]) -> dict[str, Any]:
    _check_json(metadata, depth=1)
    if len(json.dumps(metadata, ensure_ascii=False).encode()) > limits.METADATA_BYTES:
        raise ValueError(_("Must be at most %(most)s bytes of JSON") % {"most": limits.METADATA_BYTES})
    return metadata


def user_in(metadata: Mapping[str, Any]) -> str:
    """The user whom it names, under `user_id`, `userId` or the like."""
    named = (value for name, value in metadata.items() if _USER_KEY.fullmatch(name) and type(value) in (str, int))
    if (user_id := next(map(str, named), None)) is not None and not user_id.strip():
        raise Invalid(_("metadata: Its user_id must not be empty. Leave it out to share this with every user."))
    return (user_id or "")[: limits.LABEL]


def _distinct(tags: list[str]) -> list[str]:
    return list(dict.fromkeys(tag.strip() for tag in tags if tag.strip()))


Storable = BeforeValidator(storable)
Visible = AfterValidator(_visible)

MemoryText = Annotated[str, Field(max_length=limits.MEMORY_TEXT), Storable, Visible]
TurnText = Annotated[str, Field(max_length=limits.TURN_TEXT), Storable, Visible]
QueryText = Annotated[str, Field(max_length=limits.QUERY_TEXT), Storable]
Note = Annotated[str, Field(max_length=limits.NOTE_TEXT), Storable]
Reference = Annotated[str, Field(max_length=limits.REFERENCE), Storable]
Label = Annotated[str, Field(max_length=limits.LABEL), Storable]
Tags = Annotated[list[Label], Field(max_length=limits.TAGS), AfterValidator(_distinct)]
Metadata = Annotated[dict[str, Any], AfterValidator(_bounded_json)]
# These keep their offset, which tells the speaker's day.
LocalMoment = Annotated[datetime, BeforeValidator(_not_bare_digits), AfterValidator(_aware)]
PastLocalMoment = Annotated[LocalMoment, AfterValidator(_not_future)]
UtcOffset = Annotated[int, Field(gt=-24 * 60, lt=24 * 60)]
Moment = Annotated[LocalMoment, AfterValidator(_in_utc)]
PastMoment = Annotated[Moment, AfterValidator(_not_future)]
