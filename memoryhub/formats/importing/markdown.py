"""Markdown notes. Each list item, table row and paragraph is a memory."""

import re
from collections.abc import Iterator

from memoryhub.formats.importing.base import Format, Options
from memoryhub.formats.importing.documents import may_be_prose, memories_in, read_document
from memoryhub.formats.importing.files import File
from memoryhub.formats.importing.records import Record

MARKUP = re.compile(r"^(?:(?:#{1,6}|[-*+]|1[.)])[ \t\xa0]|```|<!--|\*\*\S|-{3,}|\|[ :]*-+[ :]*\||={3,}$)", re.MULTILINE)


def _read(file: File, options: Options) -> Iterator[Record]:
    return read_document(file, memories_in)


FORMAT = Format(
    name="markdown",
    label="Markdown",
    recognises=lambda file: may_be_prose(file) and bool(MARKUP.search(file.head)),
    read=_read,
)
