"""The second opinion on a passage that the tagger doubts. It needs the judge's base model, which may not be there."""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from threading import Lock
from typing import NamedTuple, TypeVar

from cachetools import LRUCache, cached

from memoryhub.inference.vectors import Floats

# Enough for the texts of the largest batch, which are read before the workspace's lock is taken and again under it.
TEXTS_REMEMBERED = 20_000

Found = TypeVar("Found")
Read = Callable[[Sequence[str]], Floats]

load: Callable[[], Read | None] = lambda: None  # noqa: E731
"""The application replaces this as it starts."""


class Odds(NamedTuple):
    secret: float
    planted: float


_odds: LRUCache[tuple[int, bytes], Odds] = LRUCache(TEXTS_REMEMBERED)
_odds_lock = Lock()


def second_opinion(passage: str) -> Odds | None:
    return second_opinions([passage]).get(passage)


def second_opinions(passages: Sequence[str]) -> dict[str, Odds]:
    """The new ones are read together, which is quicker than one by one."""
    if not passages or (read := load()) is None:
        return {}
    keys = {passage: (id(read), digest_of_text(passage)) for passage in passages}
    with _odds_lock:
        known = {passage: _odds[key] for passage, key in keys.items() if key in _odds}
    if new := [passage for passage in keys if passage not in known]:
        known |= zip(new, map(Odds._make, read(new).tolist()), strict=True)
        with _odds_lock:
            _odds.update({keys[passage]: known[passage] for passage in new})
    return known


def digest_of_text(text: str) -> bytes:
    """A cache's key, so that no secret stays in memory."""
    return blake2b(text.encode(errors="replace"), digest_size=16).digest()


def remembered(find: Callable[[str], Found]) -> Callable[[str], Found]:
    """What it finds must hold no words."""
    return cached(LRUCache(TEXTS_REMEMBERED), key=digest_of_text, lock=Lock())(find)
