"""The second opinion on a passage that the tagger doubts. It needs the judge's base model, which may not be there."""

from collections.abc import Callable
from hashlib import blake2b
from threading import Lock
from typing import NamedTuple, TypeVar

from cachetools import LRUCache, cached

# Enough for the texts of the largest batch, which are read before the workspace's lock is taken and again under it.
TEXTS_REMEMBERED = 20_000

Found = TypeVar("Found")
Read = Callable[[str], tuple[float, float]]

load: Callable[[], Read | None] = lambda: None  # noqa: E731
"""The application replaces this as it starts."""


class Odds(NamedTuple):
    secret: float
    planted: float


def second_opinion(passage: str) -> Odds | None:
    read = load()
    return _odds_from(read, passage) if read else None


def digest_of_text(text: str) -> bytes:
    """A cache's key, so that no secret stays in memory."""
    return blake2b(text.encode(errors="replace"), digest_size=16).digest()


def remembered(find: Callable[[str], Found]) -> Callable[[str], Found]:
    """What it finds must hold no words."""
    return cached(LRUCache(TEXTS_REMEMBERED), key=digest_of_text, lock=Lock())(find)


@cached(LRUCache(TEXTS_REMEMBERED), key=lambda read, passage: (id(read), digest_of_text(passage)), lock=Lock())
def _odds_from(read: Read, passage: str) -> Odds:
    return Odds(*read(passage))
