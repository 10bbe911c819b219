"""What makes a turn relevant besides its own text: its conversation, its speaker, its day, and linked turns."""

from datetime import date

import numpy as np

from memoryhub.search.arrays import NO_SLOT, Mask, Scores, best
from memoryhub.search.corpus import Corpus
from memoryhub.search.dates import periods_in
from memoryhub.search.keywords import KeywordMatch, weight_of
from memoryhub.search.timeline import NO_DAY

# A subject runs through a conversation, so each turn's score moves this far toward the best in it.
CONVERSATION_SHARE = 0.25
# People tell their news first, so later turns keep only this much.
AFTER_THE_OPENING = 0.85
# When a query names a speaker, the others' turns keep this much.
OTHER_SPEAKERS = 0.5
# When it names a period, turns outside it keep this much, and those inside have a little relevance for that alone.
OTHER_DAYS = 0.4
FOR_THE_DAY = 0.1
# Time zones blur a day, and people tell of things some days after they happen.
DAYS_EARLY = 1
DAYS_LATE = 4
# Links are followed from a few of the best turns, to turns that already match a little.
LINK_SOURCES = 5
LINK_TARGETS = 50
# A link takes a turn at most this far toward the best, which it therefore never passes.
LINK_SHARE = 0.8


def said_in_named_period(corpus: Corpus, query: str) -> Mask:
    inside = np.zeros(corpus.slot_count, dtype=np.bool_)
    days = corpus.days[corpus.days != NO_DAY]
    if len(days):
        years = range(date.fromordinal(days.min()).year, date.fromordinal(days.max()).year + 1)
        for first, last in periods_in(query, years):
            inside |= (corpus.days >= first.toordinal() - DAYS_EARLY) & (corpus.days <= last.toordinal() + DAYS_LATE)
    return inside & corpus.selected & corpus.is_turn


def with_conversation(corpus: Corpus, scores: Scores) -> Scores:
    peaks = np.zeros_like(scores)
    np.maximum.at(peaks, corpus.conversations, scores * corpus.is_turn)
    raised: Scores = scores + CONVERSATION_SHARE * (peaks[corpus.conversations] - scores) * corpus.is_turn
    return raised * corpus.selected


def with_circumstances(corpus: Corpus, scores: Scores, keywords: KeywordMatch, in_period: Mask) -> Scores:
    """Weighs each turn by when, and by whom, it was said."""
    scores = scores.copy()
    if in_period.any():
        scores[in_period] += FOR_THE_DAY * (1 - scores[in_period])
        scores[corpus.is_turn & ~in_period] *= OTHER_DAYS
    if (named := corpus.spoken_by_any(keywords.weights.keys()) & corpus.selected).any():
        scores[corpus.is_turn & ~named] *= OTHER_SPEAKERS
    scores[corpus.previous != NO_SLOT] *= AFTER_THE_OPENING
    return scores


def with_links(corpus: Corpus, scores: Scores, keywords: KeywordMatch) -> Scores:
    """Raises turns that share a rare word with a good match, and hold what that match lacks of the query.

    "Where does the one who keeps bees live?" finds "My aunt keeps bees", which leads to "My aunt lives in Oban".
    """
    targets = best(scores, corpus.is_turn & (scores > 0), LINK_TARGETS)
    if not targets:
        return scores
    held = [corpus.terms_at(slot) for slot in targets]
    asked, own, factors = keywords.weights, scores[targets], keywords.length_factors[targets]
    gains = np.zeros_like(own)
    for source in np.argsort(own, kind="stable")[-LINK_SOURCES:]:
        others = [set() if number == source else terms for number, terms in enumerate(held)]
        bridges = {term: weight_of(corpus, term) for term in held[source] - asked.keys()}
        lacking = {term: weight for term, weight in asked.items() if term not in held[source]}
        linked, completing = (_relative(_overlaps(others, wanted) * factors) for wanted in (bridges, lacking))
        gains = np.maximum(gains, (own[source] / own.max()) ** 2 * linked * completing)
    raised = scores.copy()
    raised[targets] += gains * (own.max() - own) * LINK_SHARE
    return raised


def _overlaps(texts: list[set[str]], weights: dict[str, float]) -> Scores:
    wanted = set(weights)
    return np.array([sum(map(weights.__getitem__, terms & wanted)) for terms in texts], dtype=np.float32)


def _relative(values: Scores) -> Scores:
    return values / (float(values.max()) or 1.0)
