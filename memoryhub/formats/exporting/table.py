"""Memories as CSV that a spreadsheet opens rightly."""

import codecs
import csv
import io
import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

# Named as in the API.
COLUMNS = (
    "id", "text", "kind", "tier", "status", "user_id", "agent_id", "run_id", "source", "source_ref", "conversation_id",
    "basis", "applies_when", "observed_at", "expires_at", "tags", "metadata", "lesson", "question", "arc", "position",
    "successor_id", "address", "author", "version", "trust", "importance", "stance", "created_at", "updated_at",
)  # fmt: skip
FORMULA_SIGNS = ("=", "+", "-", "@")


def as_csv(rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    # Without the mark, Excel reads the file in the system's code page.
    yield codecs.BOM_UTF8 + _line(COLUMNS)
    for row in rows:
        yield _line(_inert(_spelt(row[column])) for column in COLUMNS)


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


def _inert(cell: str) -> str:
    """Spreadsheets also take a full-width sign, or one after white space, for the start of a formula.

    A cell's own apostrophes are looked past, so that a reader can always take one off.
    """
    bare = cell.lstrip("'")
    is_formula = unicodedata.normalize("NFKC", bare.lstrip()[:1]).startswith(FORMULA_SIGNS)
    return f"'{cell}" if is_formula or bare.startswith(("\t", "\r")) else cell


def _line(cells: Iterable[str]) -> bytes:
    text = io.StringIO()
    # Where Excel splits at semicolons, an unquoted one could start a cell, and so a formula.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerow(cells)
    return text.getvalue().encode()
