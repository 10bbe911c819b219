"""Plain text. Each line is a memory, unless lines were wrapped to make a paragraph."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from memoryhub.formats.importing.base import Format
from memoryhub.formats.importing.documents import Document, may_be_prose, memories_of, read_document
from memoryhub.formats.importing.passages import Passage
from memoryhub.formats.importing.prose import ends_sentence, is_full, unwrap
from memoryhub.formats.importing.records import Record, gettext_noop

BULLET = re.compile(r"^\s*(?:[-*+] |[•·‣◦▪]|\d{1,3}(?:[.)] |、))")
# As ChatGPT lists its saved memories: "[2025-03-04]. Likes tea."
DATED = re.compile(r"\[(\d{4}-\d\d-\d\d)\][ .:–—-]*(?=\w)")
LONE_VALUE = re.compile(r"\s*[!-~]*[!-9;-~]")


def lines_in(document: Document) -> Iterator[Record]:
    for has_words, run in groupby(enumerate(document.text.split("\n"), 1), key=lambda line: bool(line[1].strip())):
        numbered = _with_values(run) if has_words else []
        if _is_wrapped([line for _, line in numbered]):
            numbered = [(numbered[0][0], unwrap(line for _, line in numbered))]
        for number, line in numbered:
            if any(map(str.isalnum, line)):
                yield from memories_of(_passage(number, BULLET.sub("", line).strip()), document)


def _with_values(numbered: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    """A lone word under "Password:" belongs to that line, and could not be known for a secret without it."""
    lines: list[tuple[int, str]] = []
    for number, line in numbered:
        if lines and lines[-1][1].endswith((":", "：")) and LONE_VALUE.fullmatch(line):
            first, label = lines.pop()
            lines.append((first, f"{label} {line.strip()}"))
        else:
            lines.append((number, line))
    return lines


def _passage(number: int, text: str) -> Passage:
    if dated := DATED.match(text):
        return Passage(number, [text[dated.end() :]], annotations={"observed": dated[1]})
    return Passage(number, [text])


def _is_wrapped(lines: list[str]) -> bool:
    """Its lines reach a margin, and mostly break in the middle of a sentence."""
    if len(lines) < 2 or not ends_sentence(lines[-1]) or any(map(BULLET.match, lines[1:])):
        return False
    broken = sum(not ends_sentence(line) and not following.lstrip()[0].isupper() for line, following in pairwise(lines))
    return all(map(is_full, lines[:-1])) and 3 * broken >= len(lines) - 1


FORMAT = Format(
    name="text",
    label=gettext_noop("Plain text"),
    recognises=may_be_prose,
    read=lambda file, options: read_document(file, lines_in),
)
