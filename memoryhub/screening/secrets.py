"""Finds secrets in a text or in JSON, and masks them."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any

from pydantic import BaseModel

from memoryhub.language.invisibles import invisible_places
from memoryhub.language.scripts import in_ascii_width
from memoryhub.screening.checksums import checked_secrets
from memoryhub.screening.findings import Secret, SecretKind
from memoryhub.screening.prose import worded_secrets
from memoryhub.screening.reader import remembered
from memoryhub.screening.shapes import assigned_secrets, shaped_secrets

__all__ = ["MASK", "Secret", "SecretKind", "masked", "secrets_across", "secrets_in", "secrets_within"]

MASK = "[secret removed]"
SHORT_MASK = "…"
SHORTEST_TEXT = len("密码1234")
# A value longer than this is prose, which its key does not name. Only the end of a key can name it.
LONGEST_NAMED_VALUE, KEY_ENDING = 500, 40
# A shorter text has ended by itself. A longer one may have been cut to fit a limit, in mid-sentence or mid-word.
SHORTEST_CUT = 3_000

# Under any other key, a value that looks made up is an id or a hash.
_MAY_NAME_A_SECRET = re.compile("pass|pw|psk|pin|secret|token|key|cred|auth|cookie|cv[cv]|[密钥鑰令杖]", re.IGNORECASE)


def secrets_in(text: str, *, keys_only: bool = False) -> list[Secret]:
    """In order, and none overlaps another. `keys_only` finds just the credentials that have a known shape."""
    if len(text) < SHORTEST_TEXT:
        return []
    if (text.isascii() and text.isprintable()) or not (hidden := invisible_places(text)):
        return _find(text, keys_only)
    visible = "".join(character for place, character in enumerate(text) if place not in hidden)
    # For each hidden character, how many visible ones come before it.
    gaps = [place - number for number, place in enumerate(sorted(hidden))]
    return [
        Secret(one.kind, one.start + bisect_right(gaps, one.start), one.end + bisect_left(gaps, one.end))
        for one in _find(visible, keys_only)
    ]


def secrets_within(value: Any, key: str = "", *, keys_only: bool = False) -> Iterator[tuple[SecretKind, str]]:
    """Each one in a model or in JSON, with its characters. A key is also read with its value, as `password: …`."""
    if isinstance(value, BaseModel):
        yield from secrets_within([child for _name, child in value if child], keys_only=keys_only)
    elif isinstance(value, dict):
        for name, child in value.items():
            yield from secrets_within(str(name), keys_only=keys_only)
            yield from secrets_within(child, str(name), keys_only=keys_only)
    elif isinstance(value, list | tuple):
        for child in value:
            yield from secrets_within(child, key, keys_only=keys_only)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        text = str(value)
        if _MAY_NAME_A_SECRET.search(key) and len(text) <= LONGEST_NAMED_VALUE:
            text = f"{key[-KEY_ENDING:]}: {text}"
        for secret in secrets_in(text, keys_only=keys_only):
            yield secret.kind, text[secret.start : secret.end]


def secrets_across(texts: Sequence[str], *, keys_only: bool = False) -> list[list[Secret]]:
    """Those of each text, when they are read one after another: a secret or its label may begin in an earlier one."""
    found = list(_read_together(texts, "\n", keys_only))
    for number, (text, following) in enumerate(pairwise(texts)):
        for joint in (" ", "") if len(text) >= SHORTEST_CUT else ():
            at_the_end, at_the_start = _read_together([text, following], joint, keys_only)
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


def _read_together(texts: Sequence[str], joint: str, keys_only: bool) -> Iterator[list[Secret]]:
    waiting, start = deque(secrets_in(joint.join(texts), keys_only=keys_only)), 0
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


def _find(text: str, keys_only: bool) -> list[Secret]:
    text = in_ascii_width(text)
    if keys_only:
        return _joined(list(shaped_secrets(text)))
    shaped = _by_rule(text)
    # A shape says just where a secret begins and ends, and the tagger only roughly.
    ends = [secret.end for secret in shaped]
    tagged = ((one, bisect_right(ends, one.start)) for one in worded_secrets(text))
    return _joined([*shaped, *(one for one, next_ in tagged if next_ == len(shaped) or one.end <= shaped[next_].start)])


@remembered
def _by_rule(text: str) -> Sequence[Secret]:
    return tuple(_joined([*shaped_secrets(text), *assigned_secrets(text), *checked_secrets(text)]))


def _joined(secrets: list[Secret]) -> list[Secret]:
    """Those that overlap become one. Of two that begin together, the first in the list names the kind."""
    joined: list[Secret] = []
    for secret in sorted(secrets, key=attrgetter("start")):
        if joined and secret.start < joined[-1].end:
            joined[-1] = Secret(joined[-1].kind, joined[-1].start, max(joined[-1].end, secret.end))
        else:
            joined.append(secret)
    return joined
