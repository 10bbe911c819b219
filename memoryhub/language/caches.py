"""Caches whose keys are users' words, so that an erasure can empty them."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

Result = TypeVar("Result")

_clearers: list[Callable[[], None]] = []


def text_cache(size: int) -> Callable[[Callable[[str], Result]], Callable[[str], Result]]:
    def decorate(function: Callable[[str], Result]) -> Callable[[str], Result]:
        cached = lru_cache(maxsize=size)(function)
        _clearers.append(cached.cache_clear)
        return cached

    return decorate


def forget_texts() -> None:
    for clear in _clearers:
        clear()
