"""Thresholds that were tuned on mem0 expect an exact match to score near 1. In recall it scores about 0.4 to 0.7."""

import math

STRETCH = 2.5


def as_mem0_score(recall_score: float) -> float:
    return 1 - math.pow(1 - recall_score, STRETCH)


def as_recall_score(mem0_score: float) -> float:
    return 1 - math.pow(1 - mem0_score, 1 / STRETCH)
