"""What changed between two texts: by word, and by character in Chinese."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from memoryhub.language.scripts import WORD

_TOKEN = re.compile(rf"{WORD}|\s+|.", re.DOTALL)
# Aligning takes one bit for each pair of tokens. Beyond this many, the text is shown as replaced.
_MAX_TOKEN_PAIRS = 12_000**2
_LONGEST_QUOTED = 30


class Segment(NamedTuple):
    op: Literal["same", "removed", "added"]
    text: str


def diff(before: str, after: str) -> list[Segment]:
    """Return segments whose `same` and `removed` parts spell `before`, and whose `same` and `added` spell `after`."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    segments: list[Segment] = []
    old_done = new_done = 0
    for old_start, new_start, length in _shared_runs(old, new):
        shared = "".join(old[old_start : old_start + length])
        is_between_changes = old_start + new_start > 0 and (old_start + length, new_start + length) != (
            len(old),
            len(new),
        )
        if shared.isspace() and is_between_changes:
            continue  # A replaced phrase reads better whole than word by word.
        segments.append(Segment("removed", "".join(old[old_done:old_start])))
        segments.append(Segment("added", "".join(new[new_done:new_start])))
        segments.append(Segment("same", shared))
        old_done, new_done = old_start + length, new_start + length
    segments.append(Segment("removed", "".join(old[old_done:])))
    segments.append(Segment("added", "".join(new[new_done:])))
    return [segment for segment in segments if segment.text]


def only_difference(before: str, after: str) -> tuple[str, str] | None:
    """The few words that were replaced, if the texts are otherwise much the same."""
    segments = diff(before, after)
    changed = [one for one in segments if one.op != "same" and any(map(str.isalnum, one.text))]
    if [one.op for one in changed] != ["removed", "added"] or not any(one.op == "same" for one in segments):
        return None
    old, new = (one.text.strip() for one in changed)
    is_one_place = segments.index(changed[1]) == segments.index(changed[0]) + 1
    return (old, new) if is_one_place and max(len(old), len(new)) <= _LONGEST_QUOTED else None


def _shared_runs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """Group the aligned tokens into runs of (start in old, start in new, length)."""
    runs: list[tuple[int, int, int]] = []
    for old_index, new_index in _align(old, new):
        old_start, new_start, length = runs[-1] if runs else (-1, -1, 0)
        if (old_start + length, new_start + length) == (old_index, new_index):
            runs[-1] = (old_start, new_start, length + 1)
        else:
            runs.append((old_index, new_index, 1))
    return runs


def _align(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the positions of a longest common subsequence, in order.

    This is the bit-parallel method of Crochemore and others (2001). Unlike difflib, it is as quick on repetitive text
    as on any other.
    """
    if len(old) * len(new) > _MAX_TOKEN_PAIRS:
        return
    # Rows are built from the end of both sequences, so that the path is read from their start.
    places: defaultdict[str, int] = defaultdict(int)
    for bit, token in enumerate(reversed(old)):
        places[token] |= 1 << bit
    all_bits = (1 << len(old)) - 1
    rows = [all_bits]
    for token in reversed(new):
        matches = rows[-1] & places[token]
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & all_bits)

    old_index = new_index = 0
    while old_index < len(old) and new_index < len(new):
        if old[old_index] == new[new_index]:
            yield old_index, new_index
            old_index, new_index = old_index + 1, new_index + 1
        elif rows[len(new) - new_index] >> (len(old) - 1 - old_index) & 1:  # Skipping this old token loses nothing.
            old_index += 1
        else:
            new_index += 1
