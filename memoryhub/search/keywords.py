"""How much of a query's wording each entry holds."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from memoryhub.language import query_terms
from memoryhub.language.scripts import CJK
from memoryhub.search.arrays import NO_SLOT, Scores, Slots
from memoryhub.search.corpus import Corpus
from memoryhub.search.index import length_factors, rarity_of

# A handful of entries cannot show which words are common, so a scope counts as at least this large.
SMALLEST_SCOPE = 50
# Above 1, so that one rare word outweighs several common ones.
RARITY_POWER = 1.5
# No entry holds all of a long query, so this many of the rarest terms count as the whole of it.
ENOUGH_TERMS = 4
# Milder than usual: a longer text here tends to say more, not to ramble.
LENGTH_PENALTY = 0.5
# A Chinese character alone is often only part of a word.
CHARACTER_WEIGHT = 0.5
# What a turn gets for a word in the turn one, then two, places away. An answer seldom repeats its question's words.
FROM_EARLIER = (0.6, 0.5)
FROM_LATER = (0.3, 0.15)

_CJK = re.compile(f"[{CJK}]")
# Each question costs a search, so a query with more than these is searched whole.
MOST_QUESTIONS = 3
# When a query asks something, its other sentences are background.
BACKGROUND_WEIGHT = 0.5
# These say how a question is put rather than what it is about.
FRAMING = frozenset(query_terms("kind type sort many much often both ever also other during after before recently"))
FRAMING_WEIGHT = 0.2

_QUESTION_END = re.compile(r"(?<=？)|(?<=\?)(?![!-~])")
_SENTENCE_END = re.compile(r"(?<=[。！？\n])|(?<=[.!?])(?![!-~])")


class KeywordMatch(NamedTuple):
    weights: dict[str, float]
    """Of the query's terms."""
    own: Scores
    """The share of the query's weight that an entry holds. For a long query it can pass 1."""
    in_context: Scores
    """The same, with what the turns around it hold."""
    length_factors: Scores


def match_keywords(corpus: Corpus, query: str) -> KeywordMatch:
    weights = weights_of(corpus, query)
    own = held_shares(corpus, weights)
    in_context = _with_neighbours(corpus, _shares(corpus, weights)) if corpus.has_turns else own
    factors = length_factors(corpus.lengths, corpus.mean_length, LENGTH_PENALTY)
    return KeywordMatch(weights, own * corpus.selected, in_context * corpus.selected, factors)


def weights_of(corpus: Corpus, query: str) -> dict[str, float]:
    return {term: emphasis * weight_of(corpus, term) for term, emphasis in emphases(query).items()}


def held_shares(corpus: Corpus, weights: Mapping[str, float]) -> Scores:
    held = np.zeros(corpus.slot_count, dtype=np.float32)
    for term, share in _shares(corpus, weights).items():
        held[corpus.holding(term)] += share
    return held


def _shares(corpus: Corpus, weights: Mapping[str, float]) -> dict[str, float]:
    total = sum(weight for term, weight in weights.items() if not _is_accidental(corpus, term))
    total = min(total, ENOUGH_TERMS * _rarity(corpus, holders=1))
    return {term: weight / total for term, weight in weights.items() if corpus.frequency(term)}


def weight_of(corpus: Corpus, term: str) -> float:
    weight = _rarity(corpus, corpus.frequency(term))
    return CHARACTER_WEIGHT * weight if _CJK.fullmatch(term) else weight


def _rarity(corpus: Corpus, holders: int) -> float:
    return float(rarity_of(holders, max(corpus.size, SMALLEST_SCOPE)) ** RARITY_POWER)


def _is_accidental(corpus: Corpus, term: str) -> bool:
    """A pair of characters that nothing holds probably straddles two words, so to lack it is no failing."""
    return len(term) > 1 and bool(_CJK.match(term)) and not corpus.frequency(term)


def _with_neighbours(corpus: Corpus, shares: Mapping[str, float]) -> Scores:
    """A term counts once for each turn, from wherever it counts most."""
    # The extra place at the end takes what is written to NO_SLOT.
    total = np.zeros(corpus.slot_count + 1, dtype=np.float32)
    for term, share in shares.items():
        reached = np.zeros_like(total)
        for credit, slots in sorted(_reach(corpus, corpus.holding(term)), key=lambda step: step[0]):
            reached[slots] = credit * share
        total += reached
    return total[:-1]


def _reach(corpus: Corpus, holders: Slots) -> Iterator[tuple[float, Slots]]:
    yield 1.0, holders
    for links, by_distance in ((corpus.following, FROM_EARLIER), (corpus.previous, FROM_LATER)):
        slots = holders
        for credit in by_distance:
            slots = links[slots[slots != NO_SLOT]]
            yield credit, slots


def questions_in(query: str) -> list[str]:
    """Each question with the sentences that lead up to it. What follows the last question stays with it."""
    *questions, rest = _QUESTION_END.split(query)
    if not 1 < len(questions) <= MOST_QUESTIONS:
        return [query]
    return [*questions[:-1], questions[-1] + rest]


def emphases(query: str) -> dict[str, float]:
    """The query's terms, each with a weight of up to 1."""
    sentences = [sentence for sentence in _SENTENCE_END.split(query) if sentence.strip()]
    questions = [sentence for sentence in sentences if sentence.endswith(("?", "？"))]
    asked = set(query_terms(" ".join([*questions, sentences[-1]]) if questions else query))
    return {
        term: FRAMING_WEIGHT if term in FRAMING else 1.0 if term in asked else BACKGROUND_WEIGHT
        for term in query_terms(query)
    }
