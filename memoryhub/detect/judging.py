"""Verdicts from the judge model, checked against the wording.

Left alone, the judge takes two people, two occasions or two of many values for a contradiction, and overlooks a changed
number. So the wording settles what is possible and adds its own evidence, and the judge says what the texts mean.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memoryhub.detect.contrasts import Contrast, fits_the_judge
from memoryhub.detect.leads import Lead, Neighbour, shortlist
from memoryhub.detect.obstacles import can_conflict, can_merge, may_be_two_scenes, may_be_two_tools
from memoryhub.detect.pairs import compare, is_final
from memoryhub.detect.reasons import explain_conflict
from memoryhub.detect.verdicts import Relation, Rule, Verdict
from memoryhub.language.scripts import fold_characters

__all__ = ["METHOD_VERSION", "Comparison", "Lead", "Neighbour", "judge_pairs", "shortlist"]

METHOD_VERSION = 5
"""Raise it whenever a pair's verdict may change, so that cached ones are made again."""

Entail = Callable[[Sequence[tuple[str, str]]], NDArray[np.float32]]
"""For each premise and hypothesis, the probabilities of entailment, neutrality and contradiction."""

# The confidence that the default sensitivity shows, and the least that any does.
_LIKELY = 0.5
_NEAR_MISS = 0.3
# The most for a contradiction between texts that may not be about the same one.
_DOUBTFUL = 0.4
# A verdict by rule is easier to check, so the surest of those come first.
_MOST_CONFIDENCE = 0.85

# With no support from the wording, one direction alone makes a conflict only if it is all but certain.
_SURER_SHARE = 0.6
_CONTRADICTION_WEIGHT = 0.85
_CUE_BONUS = 0.15
# Two values for one attribute conflict unless the judge finds that one implies the other.
_TWO_VALUES_BONUS = 0.4
_RIVAL_VALUES_CONFIDENCE = 0.7
# The judge is surer than this of a true translation, and unsure when only a name differs.
_FAITHFUL_TRANSLATION = 0.8
# Texts less alike than this have no topic in common, whatever the judge says.
_UNRELATED = 0.15
_UNRELATED_TRANSLATION = 0.25

# Similarity above this adds to the judge's evidence, so that one text implying the other is enough for a merge.
_PARAPHRASE = 0.8
# Texts that differ in few words leave little to lose.
_PARALLEL_BONUS = 0.05
# A merge drops a text, so each word of it that the other lacks, beyond a few, counts against.
_FREE_WORDS = 2
_LOST_WORD_PENALTY = 0.05
# Once the longer text is this surely silent on the shorter, the other direction seldom changes the verdict.
_SURELY_NEUTRAL = 0.95
# The judge often doubts a true conflict of two values, so it overrules the rules only below this, in both directions.
_NO_CONTRADICTION = 0.04


class Comparison(NamedTuple):
    older: str
    newer: str
    similarity: float


class _Answer(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


@dataclass
class _Hearing:
    """One pair, and what the judge has said of it so far."""

    pair: Comparison
    contrast: Contrast
    by_rules: Verdict | None
    answers: list[_Answer] = field(default_factory=list)

    @property
    def next_question(self) -> tuple[str, str]:
        """The longer text is the premise first. The judge reads Simplified characters best."""
        shorter, longer = sorted(map(fold_characters, (self.pair.older, self.pair.newer)), key=len)
        return (shorter, longer) if self.answers else (longer, shorter)

    @property
    def is_decided(self) -> bool:
        if self.by_rules:
            return self.sees_any_contradiction
        could_merge = can_merge(self.contrast) and self.pair.similarity >= _PARAPHRASE
        return self.answers[0].neutral >= _SURELY_NEUTRAL and not could_merge and not self.contrast.has_cue

    @property
    def sees_any_contradiction(self) -> bool:
        return any(answer.contradiction >= _NO_CONTRADICTION for answer in self.answers)

    @property
    def entailment(self) -> float:
        return fmean(answer.entailment for answer in self.answers)

    @property
    def best_entailment(self) -> float:
        return max(answer.entailment for answer in self.answers)

    @property
    def contradiction(self) -> float:
        """Leans to the surer direction: a short correction contradicts a long text more than the reverse."""
        chances = [answer.contradiction for answer in self.answers]
        return _SURER_SHARE * max(chances) + (1 - _SURER_SHARE) * min(chances)


def judge_pairs(pairs: Sequence[Comparison], entail: Entail) -> list[Verdict | None]:
    """Return the final verdict on each pair. It depends on nothing but that pair."""
    verdicts = [compare(pair.older, pair.newer) for pair in pairs]
    hearings = {}
    for index, pair in enumerate(pairs):
        if not is_final(verdicts[index]) and fits_the_judge(pair.older) and fits_the_judge(pair.newer):
            contrast = Contrast.of(pair.older, pair.newer)
            if verdicts[index] or can_merge(contrast) or can_conflict(contrast):
                hearings[index] = _Hearing(pair, contrast, verdicts[index])
    _ask(list(hearings.values()), entail)
    _ask([hearing for hearing in hearings.values() if not hearing.is_decided], entail)
    return [_verdict(hearings[index]) if index in hearings else verdict for index, verdict in enumerate(verdicts)]


def _ask(hearings: Sequence[_Hearing], entail: Entail) -> None:
    if hearings:
        for hearing, answer in zip(hearings, entail([one.next_question for one in hearings]), strict=True):
            hearing.answers.append(_Answer(*answer.tolist()))


def _verdict(hearing: _Hearing) -> Verdict | None:
    if hearing.by_rules:
        return hearing.by_rules if hearing.sees_any_contradiction else replace(hearing.by_rules, confidence=_NEAR_MISS)
    conflict, merge = (min(weigh(hearing), _MOST_CONFIDENCE) for weigh in (_as_conflict, _as_merge))
    if max(conflict, merge) < _NEAR_MISS:
        return None
    # A wrong merge loses a correction, and a wrong conflict only a glance.
    if conflict >= min(merge, _LIKELY):
        rule, differences = explain_conflict(hearing.contrast)
        return Verdict(Relation.CONFLICT, rule, conflict, differences)
    return Verdict(Relation.DUPLICATE, Rule.TRANSLATED if hearing.contrast.is_translation else Rule.REWORDED, merge)


def _as_conflict(hearing: _Hearing) -> float:
    contrast = hearing.contrast
    least_similarity = _UNRELATED_TRANSLATION if contrast.is_translation else _UNRELATED
    if not can_conflict(contrast) or hearing.pair.similarity < least_similarity:
        return 0
    confidence = _CONTRADICTION_WEIGHT * hearing.contradiction + _CUE_BONUS * (contrast.has_cue or contrast.is_change)
    if may_be_two_scenes(contrast):
        return min(confidence, _DOUBTFUL)
    if contrast.is_denial:
        return confidence
    if may_be_two_tools(contrast):
        return min(confidence, hearing.pair.similarity)  # They compete only if they are of a kind.
    if contrast.has_same_attribute and all(contrast.own_values):
        if not contrast.is_translation:
            confidence += _TWO_VALUES_BONUS * (1 - hearing.best_entailment)
        elif not any(contrast.own_subjects) and hearing.best_entailment < _FAITHFUL_TRANSLATION:
            return max(confidence, _RIVAL_VALUES_CONFIDENCE)
    # If the judge takes them for one claim although a figure differs, that figure is all that differs.
    if contrast.rivals and (contrast.has_same_attribute or hearing.best_entailment >= _LIKELY):
        return max(confidence, _RIVAL_VALUES_CONFIDENCE)
    return confidence


def _as_merge(hearing: _Hearing) -> float:
    contrast = hearing.contrast
    if not can_merge(contrast):
        return 0
    confidence = hearing.entailment - hearing.contradiction / 2
    if contrast.is_translation:
        return confidence
    # Two subjects look alike to the embedder. Chinese ones are only guessed, so there the judge may vouch for them.
    if not contrast.has_other_subject or (contrast.a.is_chinese and hearing.best_entailment >= _LIKELY):
        confidence += max(hearing.pair.similarity - _PARAPHRASE, 0) + _PARALLEL_BONUS * contrast.is_parallel
    return confidence - _LOST_WORD_PENALTY * max(min(contrast.own_word_counts) - _FREE_WORDS, 0)
