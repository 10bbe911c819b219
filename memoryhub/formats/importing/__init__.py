"""Reads other tools' files, and our own export, into records. A new format is one module and one entry here."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memoryhub.formats.importing.base import DateOrder, Format, Options
from memoryhub.formats.importing.files import files_at
from memoryhub.formats.importing.records import Record

__all__ = ["FORMATS", "DateOrder", "Options", "Reading", "read"]

# The first that recognises a file reads it, so the more particular formats come first.
_IN_ORDER: list[Format] = [
    # One to a line: `module.FORMAT,`
]
FORMATS = {one.name: one for one in _IN_ORDER}


@dataclass(frozen=True)
class Reading:
    """One file. Its records must be taken before the next file is."""

    name: str
    format: Format | None
    records: Iterator[Record]


def read(path: Path, options: Options) -> Iterator[Reading]:
    """A file, a folder or a zip archive. Raises a refusal if none of it can be read, or it is past a limit."""
    with files_at(path, encoding=options.encoding) as files:
        for file in files:
            found = FORMATS.get(options.format) or next((one for one in FORMATS.values() if one.recognises(file)), None)
            yield Reading(str(file.path), found, found.read(file, options) if found else iter(()))
