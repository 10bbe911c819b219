"""Reads other tools' files, and our own export, into records. A new format is one module and one entry here."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memoryhub.errors import Invalid
from memoryhub.formats.importing import (
    chatgpt,
    claude,
    claude_code,
    guarding,
    hermes,
    markdown,
    mcp_memory,
    mcp_memory_service,
    mem0,
    memoryhub_jsonl,
    openclaw,
    plain_json,
    plain_text,
    tables,
)
from memoryhub.formats.importing.base import DateOrder, Format, Options
from memoryhub.formats.importing.files import File, files_at
from memoryhub.formats.importing.records import Record, Rejected, Remark, Skipped, gettext_noop

__all__ = ["FORMATS", "DateOrder", "Options", "Reading", "read"]

# The first that recognises a file reads it, so the more particular formats come first.
_IN_ORDER: list[Format] = [
    memoryhub_jsonl.FORMAT,
    tables.XLSX,
    chatgpt.FORMAT,
    claude.FORMAT,
    mcp_memory_service.FORMAT,
    mcp_memory.FORMAT,
    mem0.FORMAT,
    plain_json.FORMAT,
    tables.CSV,
    tables.TSV,
    hermes.FORMAT,
    claude_code.FORMAT,
    openclaw.FORMAT,
    markdown.FORMAT,
    plain_text.FORMAT,
]
FORMATS = {one.name: one for one in _IN_ORDER}

MOST_CAUSES_SHOWN = 3
UNKNOWN = Remark(gettext_noop("This file is in no format that can be imported."))
EMPTY = Remark(gettext_noop("This file is empty."))


@dataclass(frozen=True)
class Reading:
    """One file. Its records must be taken before the next file is."""

    name: str
    format: Format | None
    records: Iterator[Record]


def read(path: Path, options: Options) -> Iterator[Reading]:
    """A file, a folder or a zip archive. Raises a refusal if none of it can be read, or it is past a limit."""
    with files_at(path, encoding=options.encoding) as files:
        formats = [_format_of(file, options) for file in files]
        if not any(formats):
            causes = [f"{file.path}: {_passed_over(file).reason}" for file in files[:MOST_CAUSES_SHOWN]]
            raise Invalid(" ".join(["There is nothing here to import.", *causes]))
        for file, found in zip(files, formats, strict=True):
            records = guarding.records_of(file, found, options) if found else iter([_passed_over(file)])
            yield Reading(str(file.path), found, records)
            file.forget_head()


def _format_of(file: File, options: Options) -> Format | None:
    if file.fault:
        return None
    stated = FORMATS.get(options.format)
    found = stated if stated and file.head else guarding.format_of(file, [stated] if stated else FORMATS.values())
    file.forget_head()
    return found


def _passed_over(file: File) -> Rejected | Skipped:
    if file.fault:
        return Rejected(place=str(file.path), reason=file.fault)
    with file.open() as stream:
        return Skipped(place=str(file.path), reason=UNKNOWN if stream.read(1) else EMPTY)
