"""What a comparison of two memories can conclude."""

from dataclasses import dataclass
from enum import StrEnum


class Relation(StrEnum):
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"


class Rule(StrEnum):
    REWORDED = "reworded"  # the same claim in other words, script or voice
    TRANSLATED = "translated"  # the same claim in another language
    NUMBER = "number"  # another number, amount or version
    DATE = "date"  # another date, weekday or time
    NEGATION = "negation"  # one denies what the other says
    OPPOSITE = "opposite"  # opposite words, or a comparison turned round
    VALUE = "value"  # another value, where there can be only one
    CHANGED = "changed"  # one reports that the value has changed
    INCOMPATIBLE = "incompatible"  # the judge model finds that both cannot hold, and no rule says why


@dataclass(frozen=True, slots=True)
class Verdict:
    relation: Relation
    rule: Rule
    confidence: float
    differences: tuple[str, str] = ("", "")
    """The words that conflict, as they stand in each text."""
