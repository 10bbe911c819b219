"""Memories as CSV that a spreadsheet opens rightly."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from memoryhub.formats.spreadsheets import csv_header, csv_lines

# Named as in the API.
COLUMNS = (
    "id", "text", "kind", "tier", "status", "user_id", "agent_id", "run_id", "source", "source_ref", "conversation_id",
    "basis", "applies_when", "observed_at", "expires_at", "tags", "metadata", "lesson", "question", "arc", "position",
    "successor_id", "address", "author", "version", "trust", "importance", "stance", "created_at", "updated_at",
)  # fmt: skip


def as_csv(rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    yield csv_header(COLUMNS)
    for row in rows:
        yield csv_lines([[_spelt(row[column]) for column in COLUMNS]])


def _spelt(value: Any) -> str:
    match value:
        case None:
            return ""
        case list():
            return ", ".join(value)
        case dict():
            return json.dumps(value, ensure_ascii=False) if value else ""
        case datetime():
            return value.isoformat()
        case float():
            return f"{value:.4f}"
    return str(value)
