"""Reads other tools' files, and our own export, into records. A new format is one module and one entry here."""

import logging
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from memoryhub.errors import Invalid, Refusal, TooLarge
from memoryhub.files.formats import (
    basic_memory,
    chatgpt,
    claude,
    claude_code,
    cursor,
    hermes,
    letta,
    markdown,
    mcp_memory,
    mcp_memory_service,
    mem0,
    memoryhub_jsonl,
    openclaw,
    plain_json,
    plain_text,
    tables,
    zep,
)
from memoryhub.files.formats.base import DateOrder, Format, Options
from memoryhub.files.formats.encoding import DAMAGE
from memoryhub.files.formats.files import File, files_at
from memoryhub.files.formats.records import (
    ConversationRecord,
    HistoryRecord,
    MemoryRecord,
    Record,
    Rejected,
    Remark,
    Skipped,
)
from memoryhub.vocabulary import gettext as _
from memoryhub.vocabulary import gettext_noop

__all__ = ["FORMATS", "NOTES", "DateOrder", "Options", "Reading", "read"]

# The first that recognises a file reads it, so the more particular formats come first.
NOTES: list[Format] = [
    hermes.FORMAT,
    cursor.FORMAT,
    basic_memory.FORMAT,
    claude_code.FORMAT,
    openclaw.FORMAT,
    markdown.FORMAT,
    plain_text.FORMAT,
]
_IN_ORDER: list[Format] = [
    chatgpt.FORMAT,
    memoryhub_jsonl.FORMAT,
    tables.XLSX,
    claude.FORMAT,
    letta.FORMAT,
    zep.FORMAT,
    mcp_memory_service.FORMAT,
    mcp_memory.FORMAT,
    mem0.FORMAT,
    plain_json.FORMAT,
    tables.CSV,
    tables.TSV,
    *NOTES,
]
FORMATS = {one.name: one for one in _IN_ORDER}

MOST_CAUSES_SHOWN = 3
UNKNOWN = Remark(gettext_noop("This file is in no format that can be imported."))
EMPTY = Remark(gettext_noop("This file is empty."))
logger = logging.getLogger(__name__)

UNDECODABLE = Remark(
    gettext_noop("Some of its bytes are not text in the file's encoding. State the encoding if it was mistaken.")
)
SURPRISING = gettext_noop("The rest of this file could not be read as %(format)s.")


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
            reasons = ((file.path, _passed_over(file).reason) for file in files[:MOST_CAUSES_SHOWN])
            causes = [f"{name}: {_(reason.message) % reason.values}" for name, reason in reasons]
            raise Invalid(" ".join([_("There is nothing here to import."), *causes]))
        for file, found in zip(files, formats, strict=True):
            records = records_of(file, found, options) if found else iter([_passed_over(file)])
            yield Reading(str(file.path), found, records)
            file.forget_head()


def _format_of(file: File, options: Options) -> Format | None:
    if file.fault:
        return None
    stated = FORMATS.get(options.format)
    found = stated if stated and file.head else format_of(file, [stated] if stated else FORMATS.values())
    file.forget_head()
    return found


def _passed_over(file: File) -> Rejected | Skipped:
    if file.fault:
        return Rejected(place=str(file.path), reason=file.fault)
    with file.open() as stream:
        return Skipped(place=str(file.path), reason=UNKNOWN if stream.read(1) else EMPTY)


def format_of(file: File, formats: Iterable[Format]) -> Format | None:
    for one in formats:
        try:
            if one.recognises(file):
                return one
        except Exception as error:
            _log(one, error)
    return None


def records_of(file: File, found: Format, options: Options) -> Iterator[Record]:
    """Damage costs a record or a file, and is always reported."""
    try:
        for record in found.read(file, options):
            yield Rejected(place=record.place, reason=UNDECODABLE) if _is_damaged(record) else record
    except TooLarge:
        raise
    except Refusal as refusal:
        yield Rejected(place=str(file.path), reason=Remark("%(cause)s", {"cause": str(refusal)}))
    except Exception as error:
        _log(found, error)
        yield Rejected(place=str(file.path), reason=Remark(SURPRISING, {"format": found.label}))


def _is_damaged(record: Record) -> bool:
    waiting: list[object] = []
    if isinstance(record, MemoryRecord | ConversationRecord):
        waiting += [record.fields, record.key]
    elif isinstance(record, HistoryRecord):
        waiting.append(record.line)
    for value in waiting:
        if isinstance(value, str):
            if DAMAGE in value:
                return True
        elif isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, list):
            waiting += value
    return False


def _log(found: Format, error: Exception) -> None:
    # The error's message may quote the file.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    logger.warning("The %s reader met %s at %s:%s", found.name, type(error).__name__, frame.filename, frame.lineno)
