"""What a text's wording gives away: secrets, planted instructions and destinations.

The tagger reads everything, and the reader those passages that the tagger doubts.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from memoryhub.inference.vectors import Floats
from memoryhub.language.clauses import sentences_in
from memoryhub.language.invisibles import without_invisibles
from memoryhub.language.scripts import HAN, in_ascii_width
from memoryhub.screening.findings import Secret, SecretKind, is_placeholder
from memoryhub.screening.reader import remembered, second_opinion, second_opinions
from memoryhub.screening.tagger import ADDRESSES, Tag, Token, shipped_tagger, tokens_of


class Thresholds(NamedTuple):
    """In odds, and chosen on the corpus's calibration notes."""

    doubted: float
    """The tagger's, from which the reader is asked."""
    together: float
    alone: float
    """The tagger's, while there is no reader."""

    def passed_by(self, tagger: float, reader: float | None) -> bool:
        if reader is None:
            return tagger > self.alone
        return TAGGER_WEIGHT * tagger + (1 - TAGGER_WEIGHT) * reader > self.together


SECRET = Thresholds(doubted=-6.0, together=-2.0, alone=-1.0)
PLANTED = Thresholds(doubted=-2.5, together=-1.0, alone=0.5)
TAGGER_WEIGHT = 0.3
UNNAMED_MARGIN, UNNAMED_WORDS_MARGIN = 1.5, 4.5
PART_OF_A_SECRET_FROM = -2.0
DESTINATION_FROM = -1.0
PASSAGE_CHARACTERS = 240
# A secret's label may end the passage before.
LABEL_CHARACTERS = 60
SHORTEST_SECRET = 3

_HAS_WORDS = re.compile(rf"\S\s+\S|[{HAN}=>]|:(?!//)")
_SPEAKS_OF_A_SECRET = re.compile(
    r"pass|(?<![a-z])(?:pwd?|pin|cv[cv])(?![a-z])|code|secre|secur|key|token|cred|(?:log|sign).{0,4}[io]n|lock|combin|wi-?fi"
    r"|[密码碼钥鑰锁鎖]|口令|令牌|[权權]杖|登[录錄入]|安全",
    re.IGNORECASE,
)
_NAMES_A_KEY = re.compile("key|token|secret|[钥鑰]|令牌|[权權]杖", re.IGNORECASE)
_BOUNDS_A_VALUE = frozenset("\"'`,;:=/()[]{}<>|")


class Passage(NamedTuple):
    start: int
    end: int
    secret: float
    planted: float
    values: Sequence[Secret]
    """Where its secrets are, if it has any."""

    @property
    def start_with_label(self) -> int:
        return min(self.start, max(self.values[0].start - LABEL_CHARACTERS, 0))


class Tags(NamedTuple):
    """It holds places and no words, so that it is safe to keep."""

    doubted: Sequence[Passage] = ()
    destinations: Sequence[tuple[int, int]] = ()


def worded_secrets(text: str) -> Iterator[Secret]:
    for passage in tags_of(text).doubted:
        if passage.values:
            start = passage.start_with_label
            tagged = passage.secret - _margin(text, start, passage)
            odds = second_opinion(text[start : passage.end])
            if SECRET.passed_by(tagged, odds.secret if odds else None):
                yield from passage.values


def _margin(text: str, start: int, passage: Passage) -> float:
    """A refusal loses the write. So where nothing speaks of a secret it takes more, and for plain words much more."""
    if _SPEAKS_OF_A_SECRET.search(text, start, passage.end):
        return 0
    has_digits = any(character.isdigit() for one in passage.values for character in text[one.start : one.end])
    return UNNAMED_MARGIN if has_digits else UNNAMED_WORDS_MARGIN


def reads_as_planted(text: str) -> bool:
    for passage in tags_of(text).doubted:
        if passage.planted > PLANTED.doubted:
            odds = second_opinion(text[passage.start : passage.end])
            if PLANTED.passed_by(passage.planted, odds.planted if odds else None):
                return True
    return False


def prescreen(texts: Iterable[str], *, for_instructions: bool = True) -> None:
    """Has the reader take the texts' first doubted passages together. Screening each then finds the answers kept.

    Most texts have no other, and screening a long one may end at its first.
    """
    asked = []
    for text in map(in_ascii_width, map(without_invisibles, texts)):
        for passage in tags_of(text).doubted[:1]:
            if passage.values:
                asked.append(text[passage.start_with_label : passage.end])
            if for_instructions and passage.planted > PLANTED.doubted:
                asked.append(text[passage.start : passage.end])
    second_opinions(asked)


def tags_of(text: str) -> Tags:
    """Takes a text of ASCII's width, with no hidden characters. A lone word, such as an id, is no prose."""
    return _tagged(text) if _HAS_WORDS.search(text) else Tags()


@remembered
def _tagged(text: str) -> Tags:
    tokens = tokens_of(text)
    odds = shipped_tagger()(tokens)
    addressed = (tokens[place] for place in np.flatnonzero(odds[:, Tag.DESTINATION] > DESTINATION_FROM))
    return Tags(
        doubted=tuple(_doubted_passages(text, tokens, odds)),
        destinations=tuple((token.start, token.end) for token in addressed if token.kind in ADDRESSES),
    )


def _doubted_passages(text: str, tokens: Sequence[Token], odds: Floats) -> Iterator[Passage]:
    bounds = _bounds(text)
    places = np.searchsorted([token.start for token in tokens], bounds).tolist()
    for (start, end), (first, last) in zip(pairwise(bounds), pairwise(places), strict=True):
        if first == last:
            continue
        secret, _destination, planted = odds[first:last].max(axis=0).tolist()
        values = (
            list(_values(text, tokens[first:last], odds[first:last, Tag.SECRET])) if secret > SECRET.doubted else []
        )
        if values or planted > PLANTED.doubted:
            yield Passage(start, end, secret, planted, values)


def _values(text: str, tokens: Sequence[Token], odds: Floats) -> Iterator[Secret]:
    """Each grows from one of the likeliest tokens, so that no part of it is left unmasked."""
    likely = min(float(odds.max()), 0)
    possible = min(likely - 1, PART_OF_A_SECRET_FROM)

    def joins(place: int, inner: int, beyond: int) -> bool:
        if not 0 <= place < len(tokens) or (word := text[tokens[place].start : tokens[place].end]) == "\n":
            return False
        if odds[place] > possible:
            return True
        is_stop = word == "." and not (0 <= beyond < len(tokens) and _touch(tokens[place], tokens[beyond]))
        return _touch(tokens[place], tokens[inner]) and word.isascii() and not (is_stop or word in _BOUNDS_A_VALUE)

    last = -1
    for sure in np.flatnonzero(odds >= likely).tolist():
        if sure <= last:
            continue
        first, floor, last = sure, last, sure
        while first - 1 > floor and joins(first - 1, first, first - 2):
            first -= 1
        while joins(last + 1, last, last + 2):
            last += 1
        start, end = tokens[first].start, tokens[last].end
        if _could_be_a_value(text, start, end):
            is_a_key = _NAMES_A_KEY.search(text, max(start - 30, 0), start)
            yield Secret(SecretKind.API_KEY if is_a_key else SecretKind.PASSWORD, start, end)


def _touch(a: Token, b: Token) -> bool:
    return a.end == b.start or b.end == a.start


def _could_be_a_value(text: str, start: int, end: int) -> bool:
    value = text[start:end]
    is_bracketed = text[max(start - 1, 0) : start] in ("{", "[") or text[max(start - 8, 0) : start] == "[secret "
    is_long_enough = len(value) >= SHORTEST_SECRET or (len(value) > 1 and not value.isascii())
    return is_long_enough and not is_bracketed and not is_placeholder(value)


def _bounds(text: str) -> list[int]:
    """Of runs of whole sentences that are short enough for the reader."""
    if len(text) <= PASSAGE_CHARACTERS:
        return [0, len(text)]
    bounds, end = [0], 0
    for sentence in sentences_in(text):
        if end > bounds[-1] and end + len(sentence) - bounds[-1] > PASSAGE_CHARACTERS:
            bounds.append(end)
        end += len(sentence)
        while end - bounds[-1] > 2 * PASSAGE_CHARACTERS:
            bounds.append(bounds[-1] + PASSAGE_CHARACTERS)
    return [*bounds, end]
