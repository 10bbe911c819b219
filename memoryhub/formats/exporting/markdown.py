"""Memories as SOUL.md or MEMORY.md, within a budget. Each takes one line, which no text can leave."""

import heapq
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter

from memoryhub.formats.exporting import WARNING
from memoryhub.formats.prompt import inert

SOUL, MEMORY = "SOUL.md", "MEMORY.md"
CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")
# At the start of a bullet, these open a heading, quote, list, rule, fence or link definition.
BLOCK_MARK = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)(?:[#>\[]|[-+*](?= |$)|([-*_`~])(?= ?\3)))")
ESCAPED_MARK = re.compile(r"^(\d*)\\(?=[-.)#>\[+*_`~])")
NOTE_NAME = "(Only when|User|Agent|Status|Stance): "
NOTES = re.compile(rf"(.+) \((?={NOTE_NAME})(.+)\)", re.DOTALL)


@dataclass(frozen=True)
class Bullet:
    text: str
    rank: tuple[float, ...]
    """The highest have the first claim on the room."""
    notes: dict[str, str] = field(default_factory=dict)
    """Shown after the text, unless they are empty."""

    def line(self) -> bytes:
        notes = "; ".join(f"{name}: {value}" for name, value in self.notes.items() if value.strip())
        text = inert(CONTROL.sub(" ", f"{self.text} ({notes})" if notes else self.text))
        return b"- %s\n" % BLOCK_MARK.sub(r"\1\\\2", text).encode()


@dataclass(frozen=True)
class Document:
    content: bytes
    kept: int


def as_markdown(title: str, bullets: Iterable[Bullet], *, total: int, max_lines: int, max_bytes: int) -> Document:
    """The budget is for the whole file. A bullet that does not fit is passed over."""
    longest_head = _head(title, omitted=total, total=total)
    room = max_bytes - len(longest_head)
    candidates = (bullet for bullet in bullets if len(bullet.line()) <= room)
    lines = []
    for bullet in heapq.nlargest(max_lines - longest_head.count(b"\n"), candidates, key=attrgetter("rank")):
        if len(line := bullet.line()) <= room:
            lines.append(line)
            room -= len(line)
    return Document(_head(title, omitted=total - len(lines), total=total) + b"".join(lines), len(lines))


def is_our_markdown(text: str) -> bool:
    return f"<!-- {WARNING} -->" in text


def text_and_notes(bullet: str) -> tuple[str, dict[str, str]]:
    """Reads back what `Bullet.line` wrote after the dash."""
    text = ESCAPED_MARK.sub(r"\1", bullet).replace("&lt;", "<")
    if not (found := text.endswith(")") and NOTES.fullmatch(text)):
        return text, {}
    parts = re.split(f"(?:^|; ){NOTE_NAME}", found[3])
    return found[1], dict(zip(parts[1::2], parts[2::2], strict=True))


def _head(title: str, *, omitted: int, total: int) -> bytes:
    """In comments, so that an import does not take them for memories."""
    count = f"{omitted} of {total} memories omitted for lack of room."
    return f"# {title}\n<!-- {WARNING} -->\n<!-- {count} -->\n\n".encode()
