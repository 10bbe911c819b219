"""Turns the judge's scores into odds that can be trusted, by what the store knows and the pair does not."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from memoryhub.detect.verdicts import Relation, confidence_of

CALIBRATION = Path(__file__).with_name("calibration.json")
# How far, in odds, a team is expected to differ from the corpus, and the most that its decisions can move a verdict.
USUAL_SHIFT = 0.6
LARGEST_SHIFT = 2.0

Features = Mapping[str, float]


@dataclass(frozen=True)
class Calibration:
    weights: Mapping[str, Features]
    """Of a logistic regression, for conflicts and for duplicates."""
    by_meaning: bool
    """Whether it reads cosines, whose scale holds for the default embedder alone."""

    def odds(self, relation: Relation, features: Features) -> float:
        return math.fsum(weight * features[name] for name, weight in self.weights[relation].items())


@cache
def shipped_calibration(*, by_meaning: bool) -> Calibration:
    fitted = json.loads(CALIBRATION.read_text(encoding="utf-8"))
    return Calibration(fitted["by_meaning" if by_meaning else "by_wording"], by_meaning)


def fitted_shift(decided: Sequence[tuple[float, bool]]) -> float:
    """The likeliest amount to add to all odds, given proposals' odds and whether each was right.

    It is bounded, since a team that is shown no more cards could never correct it.
    """
    low, high = -LARGEST_SHIFT, LARGEST_SHIFT
    if not decided:
        return 0.0
    while high - low > 0.001:
        shift = (low + high) / 2
        surprise = sum(was_right - confidence_of(odds + shift) for odds, was_right in decided)
        low, high = (shift, high) if surprise > shift / USUAL_SHIFT**2 else (low, shift)
    return (low + high) / 2
