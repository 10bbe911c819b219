"""The second step of a question that takes two.

"Where does the one who keeps bees live?" finds "My aunt keeps bees", which leads to "My aunt lives in Oban".
"""

from collections.abc import Mapping, Sequence

import numpy as np

from memoryhub.search.arrays import Scores, best
from memoryhub.search.corpus import Corpus
from memoryhub.search.keywords import KeywordMatch, weight_of
from memoryhub.search.meaning import MeaningMatch

# Links are followed from a few of the best turns, to turns that already match a little.
SOURCES = 5
TARGETS = 60
# How well a linked turn completes the answer: a little in any case, then by the lacking words and by meaning.
IN_ANY_CASE = 0.1
BY_WORDS = 0.6
BY_MEANING = 0.3


def with_links(corpus: Corpus, scores: Scores, keywords: KeywordMatch, meaning: MeaningMatch) -> Scores:
    """Moves a turn toward a better one if they share rare words and it holds what that one lacks of the query."""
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
