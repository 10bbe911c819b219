"""Shows where a text matches a query."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from django.utils.text import Truncator

from memoryhub.language import query_terms, terms
from memoryhub.language.scripts import CJK, WORD, fold_in_place

EXCERPT_CHARACTERS = 300
EXCERPT_LEAD = 80
# Each costs a pass over the text.
MOST_WORDS_SOUGHT = 100

_PIECE = re.compile(rf"(?P<cjk>[{CJK}]+)|{WORD}|.", re.DOTALL)


class Span(NamedTuple):
    text: str
    is_match: bool


def excerpt(text: str, query: str) -> str:
    """Starts shortly before the first of the query's words that occurs, if one does."""
    folded = fold_in_place(text)
    places = (folded.find(word) for word in fold_in_place(query).split()[:MOST_WORDS_SOUGHT])
    first = min((place for place in places if place >= 0), default=0)
    start = max(first - EXCERPT_LEAD, 0) if len(text) > EXCERPT_CHARACTERS else 0
    # Truncator normalises all that it is given. The spare length is for combining marks, which it does not count.
    shown = text[start : start + 4 * EXCERPT_CHARACTERS]
    return Truncator(f"…{shown}" if start else shown).chars(EXCERPT_CHARACTERS)


def marked(text: str, query: str) -> list[Span]:
    """The whole text, cut where its words match as keyword search reads them: "deploying" matches "Deploys"."""
    runs = groupby(_pieces(text, set(query_terms(query))), key=lambda piece: piece.is_match)
    return [Span("".join(piece.text for piece in run), is_match) for is_match, run in runs]


def _pieces(text: str, wanted: set[str]) -> Iterator[Span]:
    # A pair can match where its characters do not: 軟體 is 软件.
    wanted_pairs = {term for term in wanted if len(term) == 2}
    for piece in _PIECE.finditer(text):
        if run := piece["cjk"]:
            yield from _characters(run, wanted, wanted_pairs)
        else:
            yield Span(piece[0], not wanted.isdisjoint(terms(piece[0])))


def _characters(run: str, wanted: set[str], wanted_pairs: set[str]) -> Iterator[Span]:
    pair_starts = {start for start in range(len(run) - 1) if wanted_pairs.intersection(terms(run[start : start + 2]))}
    for place, character in enumerate(run):
        yield Span(character, bool({place - 1, place} & pair_starts or wanted.intersection(terms(character))))
