"""Picks the few neighbours of a memory that are worth the judge model.

The judge errs on a steady share of what it is shown, and nearly all pairs in a store are unrelated. So the inbox is
kept quiet here, where the store can be seen: by what is rare in it, and by how many neighbours there are to choose from.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memoryhub.detect.contrasts import Contrast, fits_the_judge
from memoryhub.detect.outlines import FIGURES, Outline, key_of
from memoryhub.detect.pairs import compare
from memoryhub.detect.tokens import Token
from memoryhub.language import terms

Rarity = Callable[[str], float]

# The likelihood that a lead needs among this many neighbours or more. With fewer it falls, to nothing for a lone one.
_BAR = 0.45
_CROWD = 10
# A newer neighbour looks back for itself. Were it easily picked from here too, one correction would drag in every
# memory on its topic.
_NEWER_HANDICAP = 0.3
# A memory corrects one or two others, and a runner-up far behind the best is only on the same topic.
_MOST_LEADS = 2
_RUNNER_UP_MARGIN = 0.1
# This many neighbours that differ only in their figures and names are entries in a log.
_SERIES = 3

# What makes a conflict likely: the shorter text adds little to the other, and something in it is at odds.
_COVERAGE_WEIGHT = 0.5
_SIMILARITY_WEIGHT = 0.4
_CUE_BONUS = 0.2
_OWN_WORD_PENALTY = 0.05
_STRAY_PENALTY = 0.15
# A merge clears the bar from a similarity of 0.9, or of 0.7 when few words differ or the languages do.
_LOOSE_MERGE_OFFSET = 0.45
_CLOSE_MERGE_OFFSET = 0.25
_FEW_WORDS = 2
_LEAST_LIKELIHOOD = 0.01


class Neighbour(NamedTuple):
    text: str
    similarity: float
    is_older: bool


class Lead(NamedTuple):
    position: int
    likelihood: float


def shortlist(text: str, neighbours: Sequence[Neighbour], rarity: Rarity) -> list[Lead]:
    """Return the neighbours that are worth the judge, likeliest first. The rules alone decide on the others."""
    if not fits_the_judge(text):
        return []
    contrasts = {
        position: Contrast.of(*sorted((text, neighbour.text), key=lambda one: (len(one), one)))
        for position, neighbour in enumerate(neighbours)
        if fits_the_judge(neighbour.text)
    }
    is_series = Counter(contrast.has_same_template for contrast in contrasts.values())[True] >= _SERIES
    crowding = min(1, (len(neighbours) - 1) / (_CROWD - 1))
    leads = []
    for position, contrast in contrasts.items():
        neighbour = neighbours[position]
        likelihood = _likelihood(contrast, neighbour.similarity, rarity)
        bar = _BAR if neighbour.is_older else _BAR + _NEWER_HANDICAP
        if likelihood > crowding * bar and not (is_series and contrast.has_same_template):
            leads.append(Lead(position, likelihood))
    leads.sort(key=lambda lead: -lead.likelihood)
    best = [lead for lead in leads[:_MOST_LEADS] if lead.likelihood >= leads[0].likelihood - _RUNNER_UP_MARGIN]
    return [lead for lead in best if compare(text, neighbours[lead.position].text) is None]


def _likelihood(contrast: Contrast, similarity: float, rarity: Rarity) -> float:
    as_merge = _as_merge(contrast, similarity) if contrast.can_merge else 0
    as_conflict = 0 if contrast.can_both_hold else max(_as_conflict(contrast, similarity, rarity), _LEAST_LIKELIHOOD)
    return min(max(as_merge, as_conflict), 1)


def _as_merge(contrast: Contrast, similarity: float) -> float:
    is_close = max(contrast.own_word_counts) <= _FEW_WORDS and not contrast.can_both_hold
    return similarity - (_CLOSE_MERGE_OFFSET if is_close or contrast.is_translation else _LOOSE_MERGE_OFFSET)


def _as_conflict(contrast: Contrast, similarity: float, rarity: Rarity) -> float:
    if contrast.is_translation:
        return similarity - _CLOSE_MERGE_OFFSET + _CUE_BONUS * (contrast.has_cue or contrast.has_same_attribute)
    if all(contrast.own_subjects) and not contrast.are_rival_holders:
        return 0
    if contrast.has_same_attribute:
        return (1 + similarity) / 2
    shorter, longer = contrast.a, contrast.b
    weights = _weights(shorter.words + shorter.retracted, rarity)
    shared = sum(weight for key, weight in weights.items() if key in longer.keys)
    own = [weight for key, weight in weights.items() if key not in longer.keys]
    # Its own words count half, since a correction must bring a new value.
    coverage = shared / (shared + sum(own) / 2) if shared else 0
    likelihood = _COVERAGE_WEIGHT * coverage + _SIMILARITY_WEIGHT * similarity
    likelihood -= _OWN_WORD_PENALTY * contrast.own_word_counts[0]
    if not _have_one_topic(shorter, longer):
        likelihood -= _STRAY_PENALTY
    if contrast.is_denial and not _denies_its_topic(*contrast.denial_first, rarity):
        return likelihood - _STRAY_PENALTY
    return likelihood + _CUE_BONUS * (contrast.has_cue or contrast.has_other_names)


def _have_one_topic(a: Outline, b: Outline) -> bool:
    """Whether a subject opens the other too, and is not just mentioned in passing."""
    first, second = ({key_of(token) for token in outline.subject} for outline in (a, b))
    return not first or not second or not first.isdisjoint(second)


def _denies_its_topic(denial: Outline, statement: Outline, rarity: Rarity) -> bool:
    """Whether the statement has the denial's rarest word or its last: "quit playing chess" is not about playing."""
    weights = _weights(denial.denied, rarity)
    return not weights or not statement.keys.isdisjoint({max(weights, key=weights.__getitem__), [*weights][-1]})


def _weights(words: Iterable[Token], rarity: Rarity) -> dict[str, float]:
    return {
        key_of(word): max(map(rarity, terms(word.written)), default=0) for word in words if word.role not in FIGURES
    }
