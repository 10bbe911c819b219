"""The lossless export: a header, one line for each conversation and memory, and a last line that counts them."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from pydantic_core import to_json

from memoryhub.formats.exporting import WARNING

NAME, VERSION = "memoryhub", 1
HEADER, CONVERSATION, MEMORY, END = "header", "conversation", "memory", "end"
LABEL = "label"
# JSON allows these within a string, but many programs take them for the end of a line.
LINE_ENDS = {end.encode(): b"\\u%04x" % ord(end) for end in "\x85\u2028\u2029"}

Line = Mapping[str, Any]


def as_jsonl(
    conversations: Iterable[Line], memories: Iterable[Line], *, workspace: str, at: datetime
) -> Iterator[bytes]:
    about = {"workspace": workspace, "exported_at": at, "warning": WARNING}
    yield _line(HEADER, {"format": NAME, "format_version": VERSION, **about})
    count = 0
    for kind, lines in ((CONVERSATION, conversations), (MEMORY, memories)):
        for line in lines:
            count += 1
            yield _line(kind, line)
    yield _line(END, {"records": count})


def as_labels(labels: Iterable[Line]) -> Iterator[bytes]:
    return (_line(LABEL, label) for label in labels)


def _line(kind: str, fields: Line) -> bytes:
    line = to_json({"type": kind, **fields})
    for raw, escaped in LINE_ENDS.items():
        line = line.replace(raw, escaped)
    return line + b"\n"
