"""What a comparison of two memories can conclude."""

import math
from dataclasses import dataclass
from enum import StrEnum, auto

from memoryhub.detect.clauses import Clause


class Relation(StrEnum):
    """In the order of the judge's outputs."""

    DUPLICATE = auto()
    DISTINCT = auto()
    CONFLICT = auto()


class Method(StrEnum):
    """How a conflict or a duplicate was found. It is its proposal's `rule`."""

    JUDGE = auto()
    CHAT = auto()
    WORDING = auto()
    RETURNED = auto()


@dataclass(frozen=True)
class Verdict:
    relation: Relation
    own: Clause
    other: Clause
    odds: float
    """The logarithm of the odds that it is right, before a workspace's own decisions are weighed."""
    scores: tuple[float, ...] = ()
    """What the judge gave each `Relation`."""


def odds_of(confidence: float) -> float:
    return math.log(confidence / (1 - confidence))


def confidence_of(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
