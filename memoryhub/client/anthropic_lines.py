"""A file as memories, one to a line. A change to the file touches only the memories of the lines that it changes."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from fractions import Fraction
from itertools import groupby
from typing import Any

from memoryhub import limits
from memoryhub.client.pieces import Piece, cut, place_of
from memoryhub.client.results import Memory

# A file with more lines than one write takes is cut into runs of lines, each at least this long.
SHORTEST_RUN = 2 * limits.MEMORY_FILE_BYTES // limits.BATCH_ITEMS

LINE = re.compile(r"\s*[^\n]*(?:\s*\n)?")
RUN = re.compile(rf"(?s:.){{0,{SHORTEST_RUN}}}[^\n]*\n?")

# A piece, and the memory that it takes over, if any.
Placed = tuple[Piece, Memory | None]


def content_of(memories: Sequence[Memory]) -> str:
    return "".join(piece.raw for piece in _pieces_of(memories))


def drafts_for(content: str, memories: Sequence[Memory] = ()) -> list[dict[str, Any]]:
    """The pieces of a file with this content, in the places of the memories that they carry on."""
    old = _pieces_of(memories)
    new = _split_around_changes(content, old)
    if len(new) > limits.BATCH_ITEMS:
        new = _split(content, RUN)
    placed = list(_match(new, old, memories))
    drafts = []
    for number, ((piece, memory), place) in enumerate(zip(placed, _places(placed), strict=True), 1):
        is_same = memory and piece == _as_read(memory, is_last=number == len(placed)) and place == place_of(memory)
        drafts.append({"text": memory.text, "metadata": memory.metadata} if memory and is_same else piece.draft(place))
    return drafts


def _pieces_of(memories: Sequence[Memory]) -> list[Piece]:
    return [_as_read(memory, is_last=memory is memories[-1]) for memory in memories]


def _as_read(memory: Memory, *, is_last: bool) -> Piece:
    """What was once a file's last line needs no new version when another follows it."""
    piece = Piece.stored_in(memory)
    if is_last or piece.runs_on or piece.raw.endswith("\n"):
        return piece
    return replace(piece, after=piece.after + "\n")


def _split(content: str, unit: re.Pattern[str]) -> list[Piece]:
    return [piece for raw in unit.findall(content) if raw for piece in cut(raw)]


def _split_around_changes(content: str, old: list[Piece]) -> list[Piece]:
    """Leaves the pieces at both ends as they are, however a reviewer has laid them out."""
    head, tail, start, end = list[Piece](), list[Piece](), 0, len(content)
    for piece in old:
        if not (piece.raw.endswith("\n") and content.startswith(piece.raw, start)):
            break
        head.append(piece)
        start += len(piece.raw)
    for piece in reversed(old[len(head) :]):
        begins = end - len(piece.raw)
        if not (piece.raw and content.endswith(piece.raw, start, end) and content[begins - 1 : begins] in ("", "\n")):
            break
        tail.insert(0, piece)
        end = begins
    middle = content[start:end]
    if middle.isspace() and head:
        middle = head.pop().raw + middle
    elif middle.isspace() and tail:
        middle += tail.pop(0).raw
    return [*head, *_split(middle, LINE), *tail] or [Piece.of("")]


def _match(new: list[Piece], old: list[Piece], memories: Sequence[Memory]) -> Iterator[Placed]:
    """A line that stands where another stood is a new version of it."""
    matcher = SequenceMatcher(None, [piece.text for piece in old], [piece.text for piece in new], autojunk=False)
    for _change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        replaced = iter(memories[old_start:old_end])
        yield from ((piece, next(replaced, None)) for piece in new[new_start:new_end])


def _places(placed: list[Placed]) -> list[Fraction]:
    kept: list[Fraction | None] = []
    last = None
    for _piece, memory in placed:
        # An undone deletion can bring a memory back to a place that another has taken since.
        place = place_of(memory) if memory and place_of(memory) != last else None
        kept.append(place)
        last = last if place is None else place
    places: list[Fraction] = []
    for place, run in groupby(kept):
        count = len(list(run))
        following = next(iter(kept[len(places) + count :]), None)
        places += _between(places[-1] if places else None, following, count) if place is None else [place]
    return places


def _between(low: Fraction | None, high: Fraction | None, count: int) -> list[Fraction]:
    if low is not None and high is not None:
        return [low + (high - low) * Fraction(step, count + 1) for step in range(1, count + 1)]
    first = math.floor(low or 0) + 1 if high is None else math.ceil(high) - count
    return [Fraction(first + step) for step in range(count)]
