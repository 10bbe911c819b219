"""Would losing it change who the agent is?"""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

from memoryhub.scoring.evidence import Evidence, remaining
from memoryhub.vocabulary import SignalKind, Tier


@dataclass(frozen=True)
class Step:
    share: float
    """Of the way to the ceiling."""
    per_day: int


STEPS = {SignalKind.REFLECTED: Step(share=0.15, per_day=3), SignalKind.MATTERS: Step(share=0.6, per_day=1)}
# Only a person can lift a memory above the ceiling.
CEILING = 0.8
PROTECTED = 0.9
HALF_LIFE = timedelta(days=365)
FLOOR = {Tier.FACT: 0.1, Tier.IDENTITY: 0.6}
HIGH = 0.5


@dataclass(frozen=True)
class Weight:
    """What the signals add up to, before fading."""

    level: float = 0.0
    at: datetime | None = None
    protected: bool = False

    def faded(self, now: datetime) -> float:
        if self.protected or self.at is None:
            return self.level
        return self.level * remaining(self.at, now, HALF_LIFE)


def weight(evidence: Iterable[Evidence]) -> Weight:
    current = Weight()
    counted: defaultdict[SignalKind, deque[datetime]] = defaultdict(deque)
    for item in sorted(evidence, key=attrgetter("at")):
        if item.by_person and item.kind == SignalKind.MATTERS:
            current = Weight(PROTECTED, item.at, protected=True)
        elif item.by_person and item.kind == SignalKind.RELEASED:
            current = Weight()
        elif (step := STEPS.get(item.kind)) and _within_cap(counted[item.kind], item.at, step.per_day):
            level = current.faded(item.at)
            current = Weight(level + max(CEILING - level, 0.0) * step.share, item.at, current.protected)
    return current


def _within_cap(counted: deque[datetime], at: datetime, per_day: int) -> bool:
    """Counts a signal unless the last 24 hours are full."""
    while counted and at - counted[0] >= timedelta(days=1):
        counted.popleft()
    if len(counted) >= per_day:
        return False
    counted.append(at)
    return True


def score(weight: Weight, tier: Tier, now: datetime) -> float:
    return FLOOR[tier] + (1 - FLOOR[tier]) * weight.faded(now)
