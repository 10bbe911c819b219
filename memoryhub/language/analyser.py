"""The one analyser behind keyword search, for stored text and for queries."""

import re
from collections import Counter
from collections.abc import Iterator

from memoryhub.language import stop_words
from memoryhub.language.scripts import CJK, WORD, fold_characters, fold_letters, fold_vocabulary, stem

MAX_TERM_LENGTH = 64

_PIECE = re.compile(rf"(?P<cjk>[{CJK}]+)|(?P<word>{WORD})(?:['’](?:s|t|d|m|ll|re|ve)(?![a-z]))?")
_CHINESE_STOP_WORD = re.compile("|".join(sorted(stop_words.CHINESE_WORDS, key=len, reverse=True)))


def terms(text: str) -> list[str]:
    """Return the terms to index, with repeats. They hold only letters, digits and marks."""
    found: list[str] = []
    for piece in _PIECE.finditer(fold_letters(text)):
        if word := piece["word"]:
            found.append(_word_term(word))
        else:
            written, mainland = _spellings(piece["cjk"])
            found.extend(_grams(written))
            if mainland != written:
                found.extend((Counter(_grams(mainland)) - Counter(_grams(written))).elements())
    return found


def query_terms(text: str) -> list[str]:
    """Return a query's distinct terms, less stop words unless there is nothing else.

    Match any of them, not all: 軟體 yields the terms of both 软体 and 软件.
    """
    return list(dict.fromkeys(_telling_terms(text))) or list(dict.fromkeys(terms(text)))


def required_terms(text: str) -> list[set[frozenset[str]]]:
    """Return, for each word of a query, its spellings. A text holds the word if it has every term of one of them."""
    return [
        {frozenset([_word_term(piece["word"])])}
        if piece["word"]
        else {frozenset(_grams(spelling)) for spelling in _spellings(piece["cjk"])}
        for piece in _PIECE.finditer(fold_letters(text))
    ]


def _telling_terms(text: str) -> Iterator[str]:
    for piece in _PIECE.finditer(fold_letters(text)):
        if word := piece["word"]:
            if word not in stop_words.ENGLISH:
                yield _word_term(word)
            continue
        for spelling in _spellings(piece["cjk"]):
            for run in _CHINESE_STOP_WORD.split(spelling):
                yield from (gram for gram in _grams(run) if not stop_words.CHINESE_CHARACTERS.issuperset(gram))


def _word_term(word: str) -> str:
    return stem(word[:MAX_TERM_LENGTH])


def _spellings(run: str) -> tuple[str, str]:
    # The wording as written is kept too: 資料夾 becomes 文件夹, yet 資料 must still find it.
    return fold_characters(run), fold_vocabulary(run)


def _grams(run: str) -> Iterator[str]:
    for index, character in enumerate(run):
        yield character
        if index + 1 < len(run):
            yield run[index : index + 2]
