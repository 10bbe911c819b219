"""The quick way from a column to a line. It gives exactly the bytes that `values` defines, as its tests show."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import orjson
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field

from memoryhub.actions.backups import values
from memoryhub.actions.backups.values import Conversion

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_NAIVE_UTC | orjson.OPT_UTC_Z

line_of: Callable[[tuple[Any, ...]], bytes] = partial(orjson.dumps, option=_OPTIONS)
row_of = orjson.loads


def reading_for(field: "Field[Any, Any]", connection: BaseDatabaseWrapper) -> tuple[str, Conversion | None]:
    """The SQL that reads a column, and the conversion from its result to what `line_of` takes."""
    column = connection.ops.quote_name(str(field.column))
    # The drivers take longer to build timestamps and UUIDs than we take to respell their text.
    as_text = f"CAST({column} AS TEXT)"
    match values.stored_type(field):
        case "DateTimeField":
            return as_text, _timestamp
        case "UUIDField" if connection.features.has_native_uuid_field:
            return as_text, None
        case "FloatField":
            return column, _float
        case _:
            return column, values.encoder_for(field)


def _timestamp(text: str) -> datetime | str:
    moment = datetime.fromisoformat(text)
    # orjson would leave out a fraction of zero.
    return moment if moment.microsecond else values.encode_datetime(moment)


def _float(number: float) -> orjson.Fragment | str:
    encoded = values.encode_float(number)
    # orjson would spell an exponent its own way.
    return encoded if isinstance(encoded, str) else orjson.Fragment(repr(encoded))
