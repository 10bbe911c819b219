"""The audit log as files, a chunk at a time."""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic_core import to_json

from memoryhub.formats.spreadsheets import csv_header, csv_lines
from memoryhub.models import AuditEntry
from memoryhub.queries.paging import batched

Chunks = Iterable[list[AuditEntry]]

COLUMNS = ("id", "created_at", "workspace", "event", "actor_kind", "actor_name", "token_id", "ids")
# Excel breaks the row at a cell of more than 32,767 characters.
IDS_PER_ROW = 500


def as_json_lines(chunks: Chunks) -> Iterator[bytes]:
    for entries in chunks:
        yield b"".join(to_json(_record(entry)) + b"\n" for entry in entries)


def as_csv(chunks: Chunks) -> Iterator[bytes]:
    yield csv_header(COLUMNS)
    for entries in chunks:
        yield csv_lines(row for entry in entries for row in _rows(entry))


def _record(entry: AuditEntry) -> dict[str, Any]:
    return {column: entry.serializable_value(column) for column in COLUMNS}


def _rows(entry: AuditEntry) -> Iterator[list[str]]:
    for ids in list(batched(entry.ids, IDS_PER_ROW)) or [[]]:
        record = _record(entry) | {"created_at": entry.created_at.isoformat(), "ids": " ".join(ids)}
        yield [str(value or "") for value in record.values()]
