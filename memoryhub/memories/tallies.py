"""Sums up a memory's signals into its score fields. Nothing else feeds them, so they can always be rebuilt."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet

from memoryhub.models import Memory, Signal
from memoryhub.models.prepared import prepared
from memoryhub.scoring import importance, trust
from memoryhub.scoring.evidence import same_name
from memoryhub.vocabulary import COUNTER_SIGNALS, SignalKind, Source, Stage

SCORE_FIELDS = ("support_level", "supported_at", "backing", "weight_level", "weighed_at", "protected", "validated")
HELD_OUT_SUCCESSES = 2


def tally(memory: Memory, signals: Sequence[Signal] = ()) -> None:
    """Sets the fields, and does not save them."""
    claim = memory.claim() if signals else ""
    about_this_claim = [signal for signal in signals if signal.claim == claim]
    evidence = (signal.as_evidence() for signal in about_this_claim if not signal.held)
    support = trust.support(Source(memory.source), memory.observed_at, memory.voice, evidence)
    weight = importance.weight(signal.as_evidence() for signal in signals)
    memory.support_level, memory.supported_at, memory.backing = support.level, support.at, support.backing
    memory.weight_level, memory.weighed_at, memory.protected = weight.level, weight.at, weight.protected
    memory.validated = memory.lesson.get("stage") == Stage.EXPERIENCE and _held_up(memory, about_this_claim)


def tally_stored(memories: Sequence[Memory], *, as_of: datetime | None = None) -> None:
    signals: defaultdict[UUID, list[Signal]] = defaultdict(list)
    for signal in _standing(ids=[memory.id for memory in memories], as_of=as_of):
        signals[signal.memory_id].append(signal)
    for memory in memories:
        tally(memory, signals[memory.id])


@prepared
def _standing(*, ids: list[UUID], as_of: datetime | None) -> QuerySet[Signal]:
    stored = Signal.objects.standing() if as_of is None else Signal.objects.standing_at(as_of)
    return stored.filter(memory__in=ids).order_by("id")


def _held_up(memory: Memory, signals: Sequence[Signal]) -> bool:
    """A failure starts the count again: only cases after the last one speak for the lesson."""
    failures = [number for number, signal in enumerate(signals) if signal.kind in COUNTER_SIGNALS]
    since_last_failure = signals[failures[-1] + 1 :] if failures else signals
    traces = [name for trace in memory.traces for name in (str(trace), f"conversation:{trace}")]
    return is_validated(
        drawn_from=[*memory.named_cases, *traces, *(signals[number].source_ref for number in failures)],
        helped_in=[signal.source_ref for signal in since_last_failure if signal.kind == SignalKind.HELPED],
    )


def is_validated(*, drawn_from: Collection[str], helped_in: Collection[str]) -> bool:
    """Success on the cases that a procedure came from proves nothing, and neither does an unnamed case."""
    held_out = set(map(same_name, helped_in)) - set(map(same_name, drawn_from)) - {""}
    return len(held_out) >= HELD_OUT_SUCCESSES
