"""How close in meaning each entry is to a query, measured against what is usual in the scope."""

from typing import NamedTuple

import numpy as np

from memoryhub.search.arrays import Scores
from memoryhub.search.corpus import Corpus
from memoryhub.search.vectors import Vector

# Fewer vectors than this cannot show what is usual.
FEWEST_TO_ADAPT = 30
# With the default embedder: the cosine of unrelated texts, and how far above it chance seldom reaches.
UNRELATED = 0.05
SMALL_SCOPE_MARGIN = 0.25
LARGE_SCOPE_MARGIN = 0.35
# Above this cosine texts are related even if all the others are too, as in a scope about one subject.
RELATED = 0.6
# Cosines that deviate less than this come from an embedder with a narrow scale, to which those figures do not apply.
NARROW_DEVIATION = 0.04
NARROW_MARGIN_IN_DEVIATIONS = 4
# Keeps the margin above nothing when all the cosines are equal.
SMALLEST_MARGIN = 0.01


class MeaningMatch(NamedTuple):
    cosines: Scores
    """NaN where a vector is missing."""
    lift: Scores
    """0 for a cosine that is usual or missing, and 1 for the highest that chance would explain."""

    @property
    def closeness(self) -> Scores:
        """The lift from 0 to 1, which only a convincing best reaches."""
        return self.lift / max(float(self.lift.max()), 1.0)


def match_meaning(corpus: Corpus, vector: Vector | None) -> MeaningMatch:
    if vector is None:
        return MeaningMatch(np.full(corpus.slot_count, np.nan, np.float32), np.zeros(corpus.slot_count, np.float32))
    cosines = corpus.cosines(vector)
    usual, margin = _background(cosines[corpus.sample(vector)])
    return MeaningMatch(cosines, np.fmax((cosines - usual) / margin, np.float32(0)) * corpus.selected)


def _background(sample: Scores) -> tuple[float, float]:
    """The usual cosine, and the margin above it that chance explains."""
    if len(sample) < FEWEST_TO_ADAPT:
        return UNRELATED, SMALL_SCOPE_MARGIN
    usual, deviation = float(sample.mean()), float(sample.std())
    if deviation < NARROW_DEVIATION and usual > RELATED:
        return usual, max(NARROW_MARGIN_IN_DEVIATIONS * deviation, SMALLEST_MARGIN)
    return min(usual, RELATED - LARGE_SCOPE_MARGIN), LARGE_SCOPE_MARGIN
