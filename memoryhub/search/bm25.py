"""The two halves of BM25. Texts are short, so a term counts once however often it occurs."""

import math

import numpy as np
from numpy.typing import NDArray

from memoryhub.search.arrays import Scores

# The usual constants.
SATURATION = 1.2
LENGTH_PENALTY = 0.75


def rarity(holders: int, size: int) -> float:
    return math.log(1 + (size - holders + 0.5) / (holders + 0.5))


def length_factors(lengths: NDArray[np.uint32], mean_length: float, penalty: float = LENGTH_PENALTY) -> Scores:
    """1 for a text of the mean length, and more for a shorter one."""
    relative = lengths.astype(np.float32) / mean_length
    factors = (SATURATION + 1) / (1 + SATURATION * (1 - penalty + penalty * relative))
    return factors.astype(np.float32, copy=False)
