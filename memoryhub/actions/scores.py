from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

from memoryhub.models import Memory, Signal
from memoryhub.scoring import importance, trust
from memoryhub.vocabulary import Source

SCORE_FIELDS = ("support_level", "supported_at", "backing", "weight_level", "weighed_at", "protected")


def tally(memory: Memory, signals: Sequence[Signal] = ()) -> None:
    """Sets the score fields from the signals alone, so that they can always be rebuilt."""
    claim = memory.claim() if signals else ""
    about_this_claim = (signal.as_evidence() for signal in signals if signal.claim == claim)
    support = trust.support(Source(memory.source), memory.observed_at, memory.voices, about_this_claim)
    weight = importance.weight(signal.as_evidence() for signal in signals)
    memory.support_level, memory.supported_at, memory.backing = support.level, support.at, support.backing
    memory.weight_level, memory.weighed_at, memory.protected = weight.level, weight.at, weight.protected


def tally_stored(memories: Sequence[Memory]) -> None:
    signals: defaultdict[UUID, list[Signal]] = defaultdict(list)
    for signal in Signal.objects.standing().filter(memory__in=memories).order_by("id"):
        signals[signal.memory_id].append(signal)
    for memory in memories:
        tally(memory, signals[memory.id])


def rescore(memories: Iterable[Memory]) -> None:
    memories = list(memories)
    tally_stored(memories)
    for memory in memories:
        memory.save(update_fields=SCORE_FIELDS)
