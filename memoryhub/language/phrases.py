"""Finds a phrase as whole words, whatever its case, width, accents, spacing, punctuation or Chinese script."""

import re
from collections.abc import Iterable
from itertools import islice

from memoryhub.language.scripts import CJK, WORD, fold_characters, fold_letters

# Chinese has no spaces between words, so each character counts as one. "4pm" and "4 pm" are the same two words.
_LETTERS = WORD.replace("_", "_0-9")
_WORD = re.compile(rf"[{CJK}]|[0-9]+|{_LETTERS}|[\u2600-\u27bf\U0001f000-\U0001faff]")
_ASCII_WORD = re.compile(r"[0-9]+|[a-z]+")


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._wanted = {words for phrase in phrases if (words := _spaced(phrase)).strip()}

    def __bool__(self) -> bool:
        return bool(self._wanted)

    def find_in(self, text: str) -> int | None:
        """About where the first of them begins."""
        words = _spaced(text)
        places = [place for wanted in self._wanted if (place := words.find(wanted)) >= 0]
        if not places:
            return None
        first = next(islice(_WORD.finditer(text), words.count(" ", 0, min(places)), None), None)
        return first.start() if first else 0


def _spaced(text: str) -> str:
    folded = fold_letters(text)
    words = _ASCII_WORD.findall(folded) if folded.isascii() else _WORD.findall(fold_characters(folded))
    return f" {' '.join(words)} "
