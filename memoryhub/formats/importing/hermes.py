"""Hermes Agent's MEMORY.md and USER.md, whose entries are parted by a line with only a section sign."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memoryhub.formats.importing.base import Format
from memoryhub.formats.importing.documents import Document, may_be_prose, memories_in, read_document
from memoryhub.formats.importing.json.fields import finished
from memoryhub.formats.importing.records import MemoryRecord, Record

SEPARATOR = re.compile(r"^§[ \t]*$", re.MULTILINE)
TITLE = re.compile(r"\s*#{1,6} ")


def _entries(document: Document) -> Iterator[Record]:
    line = 1
    for entry in SEPARATOR.split(document.text):
        if TITLE.match(entry):
            # A starter profile, which the agent's own entries follow.
            yield from memories_in(replace(document, text=entry, first_line=line))
        elif text := entry.strip():
            first_line = line + entry.count("\n", 0, len(entry) - len(entry.lstrip()))
            fields = {**document.fields, "text": text}
            yield from finished(MemoryRecord(place=f"{document.place}:{first_line}", fields=fields))
        line += entry.count("\n")


FORMAT = Format(
    name="hermes",
    label="Hermes Agent",
    recognises=lambda file: may_be_prose(file) and bool(SEPARATOR.search(file.head)),
    read=lambda file, options: read_document(file, _entries),
)
