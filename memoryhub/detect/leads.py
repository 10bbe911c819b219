"""Picks the few neighbours of a memory that are worth the judge model.

The judge errs on a steady share of what it is shown, and nearly all pairs in a store are unrelated. So the inbox is
kept quiet here, where the store can be seen: what is rare in it, and how many neighbours there are to choose from.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memoryhub.detect.contrasts import Contrast, fits_the_judge
from memoryhub.detect.obstacles import can_conflict, can_merge
from memoryhub.detect.outlines import FIGURES, Outline, key_of
from memoryhub.detect.pairs import compare, is_final
from memoryhub.detect.tokens import Token
from memoryhub.language import terms
from memoryhub.language.caches import text_cache

Rarity = Callable[[str], float]

# The likelihood that a lead needs among this many neighbours or more. With fewer it falls, to nothing for a lone one.
_BAR = 0.5
_CROWD = 10
# A newer neighbour looks back for itself. Were it easily picked from here too, one correction would drag in every
# memory on its topic.
_NEWER_HANDICAP = 0.25
# A memory corrects one or two others, and a runner-up far behind the best is only on the same topic.
_MOST_LEADS = 2
_RUNNER_UP_MARGIN = 0.2
# This many neighbours that fill in the same blanks of one template are entries in a log.
_SERIES = 3

# What makes a conflict likely: the shorter text adds little to the other, and something in it is at odds.
_COVERAGE_WEIGHT = 0.5
_SIMILARITY_WEIGHT = 0.4
_CUE_BONUS = 0.2
_OWN_WORD_PENALTY = 0.05
# A brief text makes one point, which the judge seldom mistakes.
_BRIEF = 5
_BREVITY_BONUS = 0.05
# For a text that has the words, but is about someone or something else.
_STRAY_PENALTY = 0.15
# Similarity alone clears the bar from 0.9, or from 0.7 when few words differ or the languages do.
_LOOSE_OFFSET = 0.4
_CLOSE_OFFSET = 0.2
# A pair that can conflict at all is worth the judge when there is no other.
_LEAST_LIKELIHOOD = 0.01

_terms_of = text_cache(20_000)(terms)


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
    templates = Counter(contrast.blanks for contrast in contrasts.values() if contrast.blanks)
    crowding = min(1, (len(neighbours) - 1) / (_CROWD - 1))
    leads = []
    for position, contrast in contrasts.items():
        neighbour = neighbours[position]
        likelihood = _likelihood(contrast, neighbour.similarity, rarity)
        bar = _BAR if neighbour.is_older else _BAR + _NEWER_HANDICAP
        if likelihood > crowding * bar and templates[contrast.blanks] < _SERIES:
            leads.append(Lead(position, likelihood))
    leads.sort(key=lambda lead: -lead.likelihood)
    best = [lead for lead in leads[:_MOST_LEADS] if lead.likelihood >= leads[0].likelihood - _RUNNER_UP_MARGIN]
    return [lead for lead in best if not is_final(compare(text, neighbours[lead.position].text))]


def _likelihood(contrast: Contrast, similarity: float, rarity: Rarity) -> float:
    if not can_conflict(contrast):
        offset = _CLOSE_OFFSET if contrast.is_translation else _LOOSE_OFFSET
        return similarity - offset if can_merge(contrast) else 0
    # Similarity alone is enough for texts that differ in few words, or whose words cannot be matched.
    is_close = contrast.is_translation or (contrast.is_parallel and not all(contrast.own_subjects))
    by_meaning = similarity - (_CLOSE_OFFSET if is_close else _LOOSE_OFFSET)
    return min(max(by_meaning, _as_conflict(contrast, similarity, rarity), _LEAST_LIKELIHOOD), 1)


def _as_conflict(contrast: Contrast, similarity: float, rarity: Rarity) -> float:
    if contrast.is_translation:
        # Few words can be matched across languages, so a cue counts only where the subjects are known to be one.
        is_anchored = not any(contrast.own_subjects) and (contrast.has_cue or contrast.has_same_attribute)
        return similarity - _CLOSE_OFFSET + _CUE_BONUS * is_anchored
    if all(contrast.own_subjects) and not contrast.are_rival_holders:
        return 0
    if contrast.has_same_attribute or contrast.are_rival_holders:
        return (1 + similarity) / 2
    shorter, longer = contrast.a, contrast.b
    likelihood = _COVERAGE_WEIGHT * _coverage(shorter, longer, rarity) + _SIMILARITY_WEIGHT * similarity
    likelihood += _BREVITY_BONUS * (len(shorter.words) <= _BRIEF) - _OWN_WORD_PENALTY * contrast.own_word_counts[0]
    if not _have_one_subject(shorter, longer):
        likelihood -= _STRAY_PENALTY
    if _misses_the_point(contrast, rarity):
        return likelihood - _STRAY_PENALTY
    return likelihood + _CUE_BONUS * (contrast.has_cue or _describes_a_part(shorter, longer))


def _coverage(shorter: Outline, longer: Outline, rarity: Rarity) -> float:
    """Return the share of a text, by rarity, that the other has too."""
    keys = longer.keys.union(map(key_of, longer.retracted))
    weights = _weights(shorter.words + shorter.retracted, rarity)
    shared = sum(weight for key, weight in weights.items() if key in keys)
    # Its own words count half, since a correction must bring a new value.
    own = (sum(weights.values()) - shared) / 2
    return shared / (shared + own) if shared else 0


def _have_one_subject(a: Outline, b: Outline) -> bool:
    """Whether a subject opens the other text too, and is not just mentioned in passing."""
    first, second = ({key_of(token) for token in outline.subject} for outline in (a, b))
    return not first or not second or not first.isdisjoint(second)


def _misses_the_point(contrast: Contrast, rarity: Rarity) -> bool:
    """Whether one text is silent on the very thing that the other denies, measures or names."""
    shorter, longer = contrast.a, contrast.b
    if contrast.is_denial:
        denial, statement = contrast.denial_first
        return not _has_the_gist(statement, denial.denied, rarity)
    if any(one.role in FIGURES for one, _ in contrast.rivals):
        return not contrast.is_parallel and not _has_the_gist(longer, shorter.words, rarity)
    return shorter.is_chinese and bool(shorter.attribute or longer.attribute) and not contrast.is_change


def _has_the_gist(outline: Outline, words: Sequence[Token], rarity: Rarity) -> bool:
    """Whether it has the rarest of these words or the last: "quit playing chess" is not about playing."""
    weights = _weights(words, rarity)
    return not weights or not outline.keys.isdisjoint({max(weights, key=weights.__getitem__), [*weights][-1]})


def _describes_a_part(shorter: Outline, longer: Outline) -> bool:
    """Recognise "Ann's van is blue" where the other mentions the van: a narrow subject has few things said of it."""
    return not shorter.is_chinese and len(shorter.subject) > 1 and key_of(shorter.subject[-1]) in longer.keys


def _weights(words: Iterable[Token], rarity: Rarity) -> dict[str, float]:
    return {
        key_of(word): max(map(rarity, _terms_of(word.written)), default=0) for word in words if word.role not in FIGURES
    }
