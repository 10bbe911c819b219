"""Is it true?"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

from memoryhub.scoring.evidence import Evidence, remaining
from memoryhub.vocabulary import SignalKind, Source, Stance


@dataclass(frozen=True)
class Credit:
    start: float
    ceiling: float
    half_life: timedelta


CREDIT = {
    Source.CONFIRMED: Credit(start=0.95, ceiling=0.99, half_life=timedelta(days=730)),
    Source.STATED: Credit(start=0.80, ceiling=0.92, half_life=timedelta(days=365)),
    Source.TOOL: Credit(start=0.70, ceiling=0.88, half_life=timedelta(days=180)),
    Source.DOCUMENT: Credit(start=0.60, ceiling=0.85, half_life=timedelta(days=180)),
    Source.INFERRED: Credit(start=0.40, ceiling=0.60, half_life=timedelta(days=30)),
}
# One voice moves the score by at most this share of the way, scaled by its source's credit.
PULL = 0.5
# Age alone never makes a claim false.
KEPT_FOR_GOOD = 0.4
KEPT_IN_DISPUTE = 0.7
HIGH = 0.5


@dataclass(frozen=True)
class Support:
    """What the evidence adds up to, before age and disputes."""

    level: float
    at: datetime
    backing: Source
    """The strongest source that stands behind the claim."""


def support(source: Source, observed_at: datetime, voices: Iterable[str], evidence: Iterable[Evidence]) -> Support:
    """`voices` made the claim in the first place, so they cannot also corroborate it."""
    current = Support(CREDIT[source].start, observed_at, source)
    for_it, against_it = set(voices), set()
    for item in sorted(evidence, key=attrgetter("at")):
        if item.kind == SignalKind.CONFIRMED and item.by_person:
            current = Support(max(current.level, CREDIT[Source.CONFIRMED].start), item.at, Source.CONFIRMED)
        elif item.kind == SignalKind.CORROBORATED and item.voice not in for_it:
            for_it.add(item.voice)
            current = _corroborated(current, item)
        elif item.kind == SignalKind.CONTRADICTED and item.voice not in against_it:
            against_it.add(item.voice)
            current = Support(current.level * (1 - PULL * CREDIT[item.source].start), current.at, current.backing)
    return current


def _corroborated(current: Support, item: Evidence) -> Support:
    # Someone who confirmed other words has not confirmed these.
    source = Source.STATED if item.source == Source.CONFIRMED else item.source
    backing = max(current.backing, source, key=lambda candidate: CREDIT[candidate].start)
    headroom = max(CREDIT[backing].ceiling - current.level, 0.0)
    return Support(current.level + headroom * PULL * CREDIT[source].start, max(current.at, item.at), backing)


def score(support: Support, now: datetime, *, disputed: bool = False) -> float:
    freshness = remaining(support.at, now, CREDIT[support.backing].half_life)
    aged = support.level * (KEPT_FOR_GOOD + (1 - KEPT_FOR_GOOD) * freshness)
    return aged * KEPT_IN_DISPUTE if disputed else aged


def time_to_fall(backing: Source, *, to: float) -> timedelta:
    """How long age alone takes to bring a claim from its source's credit down to a score that it can reach."""
    credit = CREDIT[backing]
    floor = credit.start * KEPT_FOR_GOOD
    return credit.half_life * math.log2((credit.start - floor) / (to - floor))


def stance(support: Support, now: datetime, *, disputed: bool = False) -> Stance:
    if disputed:
        return Stance.DISPUTED
    if support.backing == Source.INFERRED or score(support, now) < HIGH:
        return Stance.UNVERIFIED
    uncontradicted = support.level >= CREDIT[Source.CONFIRMED].start
    return Stance.CONFIRMED if support.backing == Source.CONFIRMED and uncontradicted else Stance.LIKELY
