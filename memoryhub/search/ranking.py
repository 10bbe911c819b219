"""What is relevant to a query, by keywords and meaning together; and the look-ups behind finding pairs."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np

from memoryhub.search import archive
from memoryhub.search.arrays import Scores, best
from memoryhub.search.corpus import Corpus
from memoryhub.search.index import Hit, Index, Selection, rarity_of
from memoryhub.search.keywords import KeywordMatch, match_keywords, questions_in, weight_of
from memoryhub.search.meaning import MeaningMatch, match_meaning
from memoryhub.search.shortlist import narrowed
from memoryhub.search.vectors import Vector

# Keywords have the larger part: a small embedder blurs names and numbers.
MEANING_SHARE = 0.35
# Evidence is counted in multiples of what chance explains. This share of a query's keywords makes 1.
CONVINCING_KEYWORDS = 0.5
# With no vector to ask, this share must do.
CONVINCING_WITHOUT_VECTOR = 0.15
# The evidence for which the best match scores a half.
EVIDENCE_FOR_HALF = 2.0
# Results must score a share of the best: nearly all of it if the best barely convinces, a little if it is certain.
CUT_IN_DOUBT = 0.9
CUT_WHEN_CERTAIN = 0.1
# The cut falls with this power of the evidence.
DOUBT_DECAY = 2
# Links are followed from a few of the best turns, to turns that already match a little.
SOURCES = 5
TARGETS = 60
# How well a linked turn completes the answer: a little in any case, then by the lacking words and by meaning.
IN_ANY_CASE = 0.1
BY_WORDS = 0.6
BY_MEANING = 0.3
# For `likest`, whose scores are cosines with this much of the keywords' share added.
WORDING_BESIDE_MEANING = 0.75
LEAST_LIKENESS = 0.05
WORDING_IN_LIKENESS = 0.2


class Ranked(NamedTuple):
    item_id: UUID
    score: float
    """From 0 to 1, and roughly comparable between queries."""
    keywords: float
    """The share of the query's terms, weighed by rarity, that the entry holds itself."""
    meaning: float | None
    """The cosine, if both vectors are there."""
    nearby: float
    """The part of the score that other turns added."""
    answers: float | None = None
    """How likely it is to answer the query, if the reranker has read it."""

    @property
    def likeness(self) -> float:
        """Mostly by meaning. Unlike the score, it owes nothing to other entries, so it compares between indexes."""
        return (self.keywords if self.meaning is None else self.meaning) + WORDING_IN_LIKENESS * self.keywords


def rank(
    indexes: Sequence[Index], query: str, vector: Vector | None, selection: Selection, limit: int, *, weak: bool = False
) -> list[Ranked]:
    """The best first; of equal scores, the newer id. Nothing, unless some entry matches better than by chance.

    With `weak`, none is left out for matching too little.
    """
    if not any(map(len, indexes)):
        return []
    questions = questions_in(query)
    corpus = narrowed(Corpus(indexes, selection), questions, vector, limit)
    wordings = {question: match_keywords(corpus, question) for question in questions}
    meaning = match_meaning(corpus, vector)
    answers = [
        one
        for question, keywords in wordings.items()
        for one in _answers(corpus, question, keywords, meaning, limit, weak)
    ]
    best_of_each: dict[UUID, Ranked] = {}
    for one in sorted(answers, key=lambda one: (one.score, one.item_id), reverse=True):
        best_of_each.setdefault(one.item_id, one)
    return list(best_of_each.values())[:limit]


def nearest(indexes: Sequence[Index], vector: Vector, selection: Selection, limit: int) -> list[Hit]:
    """By cosine, however low."""
    hits = []
    for index in indexes:
        slots = index.near(vector, index.selected(selection))
        cosines = index.cosines(vector, slots)
        hits += [Hit(index.ids[slots[one]], float(cosines[one])) for one in best(cosines, np.isfinite(cosines), limit)]
    return sorted(hits, key=lambda hit: (hit.score, hit.item_id), reverse=True)[:limit]


def likest(indexes: Sequence[Index], text: str, vector: Vector | None, selection: Selection, limit: int) -> list[UUID]:
    """What a new text may replace or repeat, likeliest first. A correction seldom keeps the old words."""
    if not any(map(len, indexes)):
        return []
    corpus = narrowed(Corpus(indexes, selection), [text], vector, limit)
    keywords = match_keywords(corpus, text)
    cosines = match_meaning(corpus, vector).cosines
    wording = keywords.own * keywords.length_factors
    # What was written a moment ago has no vector yet, and its keywords speak for it.
    scores = np.where(np.isnan(cosines), wording, np.fmax(cosines, 0)) + WORDING_BESIDE_MEANING * wording
    slots = best(scores, corpus.selected & (scores > LEAST_LIKENESS), limit)
    return [corpus.id_at(slot) for slot in sorted(slots, key=lambda slot: (scores[slot], slot), reverse=True)]


def vector_of(indexes: Sequence[Index], item_id: UUID) -> Vector | None:
    return next((vector for index in indexes if (vector := index.vector_of(item_id)) is not None), None)


def rarity_in(indexes: Sequence[Index]) -> Callable[[str], float]:
    """BM25's inverse document frequency. Use it only while the indexes stay as they are."""
    size = sum(map(len, indexes))
    return lambda term: rarity_of(sum(index.frequency(term) for index in indexes), size)


def _answers(
    corpus: Corpus, question: str, keywords: KeywordMatch, meaning: MeaningMatch, limit: int, weak: bool
) -> list[Ranked]:
    in_period, on_the_day = archive.said_in_named_period(corpus, question)
    evidence = float((keywords.in_context / CONVINCING_KEYWORDS + meaning.lift + in_period).max())
    unchecked = float(keywords.in_context[np.isnan(meaning.cosines)].max(initial=0))
    conviction = max(evidence, unchecked / CONVINCING_WITHOUT_VECTOR)
    if conviction < 1 and not weak:
        return []

    alone, scores = _blend(keywords, meaning)
    if corpus.has_turns:
        scores = archive.with_conversation(corpus, with_links(corpus, scores, keywords, meaning))
        kept = archive.circumstances(corpus, keywords.weights.keys(), in_period, on_the_day)
        alone, scores = (kept * archive.with_the_day(one, in_period) for one in (alone, scores))

    top = float(scores.max()) or 1.0
    cut = 0.0 if weak else top * max(CUT_IN_DOUBT / conviction**DOUBT_DECAY, CUT_WHEN_CERTAIN)
    scale = evidence / (evidence + EVIDENCE_FOR_HALF) / top
    return [
        Ranked(
            item_id=corpus.id_at(slot),
            score=scale * float(scores[slot]),
            keywords=min(float(keywords.own[slot]), 1.0),
            meaning=float(meaning.cosines[slot]) if np.isfinite(meaning.cosines[slot]) else None,
            nearby=scale * max(float(scores[slot] - alone[slot]), 0.0),
        )
        for slot in best(scores, corpus.selected & (scores >= cut), limit)
    ]


def _blend(keywords: KeywordMatch, meaning: MeaningMatch) -> tuple[Scores, Scores]:
    """Scores from 0 to 1, without and with the words of neighbouring turns.

    Each side is measured against its best, unless even that is unconvincing: a stray word must not bury a paraphrase.
    """
    own, in_context = keywords.own * keywords.length_factors, keywords.in_context * keywords.length_factors
    best_wording = max(float(in_context.max()), CONVINCING_KEYWORDS)
    # Where the vector is missing, keywords speak for it.
    share = MEANING_SHARE * (~np.isnan(meaning.cosines)).astype(np.float32)
    for_wording, from_meaning = (1 - share) / best_wording, share * meaning.closeness
    return for_wording * own + from_meaning, for_wording * in_context + from_meaning


def with_links(corpus: Corpus, scores: Scores, keywords: KeywordMatch, meaning: MeaningMatch) -> Scores:
    """Moves a turn toward a better one if they share rare words and it holds what that one lacks of the query.

    "Where does the one who keeps bees live?" finds "My aunt keeps bees", which leads to "My aunt lives in Oban".
    """
    slots = best(scores, corpus.is_turn & (scores > 0), TARGETS)
    texts = [corpus.terms_at(slot) for slot in slots]
    own, factors, closeness = scores[slots], keywords.length_factors[slots], meaning.closeness[slots]
    gains = np.zeros_like(own)
    for source in np.argsort(own, kind="stable")[-SOURCES:]:
        others = [set() if number == source else terms for number, terms in enumerate(texts)]
        bridges = {term: weight_of(corpus, term) for term in texts[source] - keywords.weights.keys()}
        lacking = {term: weight for term, weight in keywords.weights.items() if term not in texts[source]}
        completing = IN_ANY_CASE + BY_WORDS * _overlaps(others, lacking, factors) + BY_MEANING * closeness
        gains = np.maximum(gains, _overlaps(others, bridges, factors) * completing * (own[source] - own))
    raised = scores.copy()
    raised[slots] += gains
    return raised


def _overlaps(texts: Sequence[set[str]], weights: Mapping[str, float], length_factors: Scores) -> Scores:
    """How much of the weights each text holds, as a share of the most that any does."""
    wanted = set(weights)
    held = length_factors * np.array([sum(map(weights.__getitem__, terms & wanted)) for terms in texts], np.float32)
    return held / (float(held.max()) or 1.0)
