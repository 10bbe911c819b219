"""The audit log as files, a chunk at a time."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic_core import to_json

from memoryhub.models import AuditEntry
from memoryhub.queries.paging import batched

Chunks = Iterable[list[AuditEntry]]

COLUMNS = ("id", "created_at", "workspace", "event", "actor_kind", "actor_name", "token_id", "ids")
FORMULA_SIGNS = ("=", "+", "-", "@")
# Excel breaks the row at a cell of more than 32,767 characters.
IDS_PER_ROW = 500


def as_json_lines(chunks: Chunks) -> Iterator[bytes]:
    for entries in chunks:
        yield b"".join(to_json(_record(entry)) + b"\n" for entry in entries)


def as_csv(chunks: Chunks) -> Iterator[bytes]:
    # Without the mark, Excel reads the file in the system's code page.
    yield codecs.BOM_UTF8 + _lines([COLUMNS])
    for entries in chunks:
        yield _lines(row for entry in entries for row in _rows(entry))


def _record(entry: AuditEntry) -> dict[str, Any]:
    return {column: entry.serializable_value(column) for column in COLUMNS}


def _rows(entry: AuditEntry) -> Iterator[list[str]]:
    for ids in list(batched(entry.ids, IDS_PER_ROW)) or [[]]:
        record = _record(entry) | {"created_at": entry.created_at.isoformat(), "ids": " ".join(ids)}
        yield [_as_text(str(value or "")) for value in record.values()]


def _as_text(cell: str) -> str:
    """Spreadsheets also take a full-width sign, or one after white space, for the start of a formula."""
    return f"'{cell}" if unicodedata.normalize("NFKC", cell).lstrip().startswith(FORMULA_SIGNS) else cell


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()
