"""Finds secrets in a text or in JSON, and masks them."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any

from pydantic import BaseModel

from memoryhub.language.invisibles import invisible_places
from memoryhub.screening.findings import Secret, SecretKind
from memoryhub.screening.prose import labelled_secrets
from memoryhub.screening.shapes import shaped_secrets

__all__ = ["MASK", "Secret", "SecretKind", "masked", "secrets_across", "secrets_in", "secrets_within"]

MASK = "[secret removed]"
SHORT_MASK = "…"
SHORTEST_TEXT = len("密码1234")
# A value longer than this is prose, which its key does not name. Only the end of a key can name it.
LONGEST_NAMED_VALUE, KEY_ENDING = 500, 40
# A shorter text has ended by itself. A longer one may have been cut to fit a limit, in mid-sentence or mid-word.
SHORTEST_CUT = 3_000

# A Chinese keyboard types these in place of ASCII.
_NARROW = {0x3000: " ", 0xA0: " ", **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}}


def secrets_in(text: str) -> list[Secret]:
    """In order, and none overlaps another."""
    if len(text) < SHORTEST_TEXT:
        return []
    if (text.isascii() and text.isprintable()) or not (hidden := invisible_places(text)):
        return _find(text)
    visible = "".join(character for place, character in enumerate(text) if place not in hidden)
    # For each hidden character, how many visible ones come before it.
    gaps = [place - number for number, place in enumerate(sorted(hidden))]
    return [
        Secret(one.kind, one.start + bisect_right(gaps, one.start), one.end + bisect_left(gaps, one.end))
        for one in _find(visible)
    ]


def secrets_within(value: Any, key: str = "") -> Iterator[tuple[SecretKind, str]]:
    """Each one in a model or in JSON, with its characters. A key is also read with its value, as `password: …`."""
    if isinstance(value, BaseModel):
        yield from secrets_within([child for _name, child in value if child])
    elif isinstance(value, dict):
        for name, child in value.items():
            yield from secrets_within(str(name))
            yield from secrets_within(child, str(name))
    elif isinstance(value, list | tuple):
        for child in value:
            yield from secrets_within(child, key)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        text = str(value)
        if key and len(text) <= LONGEST_NAMED_VALUE:
            text = f"{key[-KEY_ENDING:]}: {text}"
        for secret in secrets_in(text):
            yield secret.kind, text[secret.start : secret.end]


def secrets_across(texts: Sequence[str]) -> list[list[Secret]]:
    """Those of each text, when they are read one after another: a secret or its label may begin in an earlier one."""
    found = list(_read_together(texts, "\n"))
    for number, (text, following) in enumerate(pairwise(texts)):
        for joint in (" ", "") if len(text) >= SHORTEST_CUT else ():
            at_the_end, at_the_start = _read_together([text, following], joint)
            found[number] += at_the_end
            found[number + 1] += at_the_start
    return list(map(_joined, found))


def masked(text: str, secrets: Sequence[Secret] | None = None, *, limit: int | None = None) -> str:
    """A shorter mask serves where the usual one would take the text past the limit."""
    kept, place = [], 0
    for secret in secrets_in(text) if secrets is None else secrets:
        kept.append(text[place : secret.start])
        place = secret.end
    kept.append(text[place:])
    result = MASK.join(kept)
    return SHORT_MASK.join(kept) if limit and len(result) > limit else result


def _read_together(texts: Sequence[str], joint: str) -> Iterator[list[Secret]]:
    waiting, start = deque(secrets_in(joint.join(texts))), 0
    for text in texts:
        end, own = start + len(text), []
        while waiting and waiting[0].start < end:
            secret = waiting[0]
            own.append(Secret(secret.kind, max(secret.start - start, 0), min(secret.end, end) - start))
            if secret.end > end:
                break
            waiting.popleft()
        yield [secret for secret in own if secret.start < secret.end]
        start = end + len(joint)


def _find(text: str) -> list[Secret]:
    text = text if text.isascii() else text.translate(_NARROW)
    lowered = text.lower()
    return _joined([*shaped_secrets(text, lowered), *labelled_secrets(text, lowered)])


def _joined(secrets: list[Secret]) -> list[Secret]:
    """Those that overlap become one. Of two that begin together, the first in the list names the kind."""
    joined: list[Secret] = []
    for secret in sorted(secrets, key=attrgetter("start")):
        if joined and secret.start < joined[-1].end:
            joined[-1] = Secret(joined[-1].kind, joined[-1].start, max(joined[-1].end, secret.end))
        else:
            joined.append(secret)
    return joined
