"""Merges duplicates, and hands their evidence on."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.conflicts.grouping import obstacle_to_merging
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.errors import Invalid
from memoryhub.memories.editing import Changed, get_to_change, reworded
from memoryhub.memories.lessons import pooled
from memoryhub.memories.screening import read_ahead, screen
from memoryhub.memories.usage import was_recalled
from memoryhub.memories.writing import Write, writing
from memoryhub.models import Memory, Signal
from memoryhub.models.base import new_id
from memoryhub.schemas import MemoryChanges, parse
from memoryhub.vocabulary import IMPORTANCE_SIGNALS, TRUST_SIGNALS, ActorKind, Event, SignalKind, Status


def merge_memories(versions: Mapping[UUID, int], *, keep: UUID, text: str | None = None, actor: Actor) -> Changed:
    """Merges the memories, given with the versions that were read, into the one to keep."""
    access.require_reviewer(actor)
    if len(versions) < 2 or keep not in versions:
        raise Invalid(_("Choose two or more memories, and which of them to keep."))
    changes = parse(MemoryChanges, {"version": versions[keep], "text": text})
    text = changes.text
    read_ahead([changes], actor=actor)
    with writing(actor, Event.MEMORY_MERGED) as write:
        memories = {memory_id: get_to_change(actor, memory_id, version) for memory_id, version in versions.items()}
        if any(memory.current_status != Status.ACTIVE for memory in memories.values()):
            raise Invalid(_("Only active memories can be merged."))
        screen({"text": text}, actor=actor, about=[keep], stored=[one.content() for one in memories.values()])
        survivor = memories.pop(keep)
        for other in memories.values():
            if obstacle := obstacle_to_merging(survivor, other):
                raise Invalid(obstacle)
        changeset = write.make_undoable()
        fold_into(write, survivor, list(memories.values()), text)
    return Changed(survivor, changeset=changeset)


def fold_into(write: Write, survivor: Memory, others: Sequence[Memory], text: str | None) -> None:
    evidence = [signal for other in others for signal in _evidence_of(other, survivor)]
    merged = {"status": Status.MERGED, "successor_id": survivor.id}
    gains = reworded(survivor, text, by=write.actor)
    gains |= {name: value for name, value in _combined(survivor, others).items() if value != getattr(survivor, name)}
    write.revise_all([*((other, merged) for other in others), (survivor, gains)])
    for signal in evidence:
        signal.claim = survivor.claim()
    write.signal(evidence)


def inherited_importance(loser: Memory, winner: Memory) -> list[Signal]:
    """A correction matters as much as what it corrects. The notes stay behind, with the words that they are about."""
    signals = [signal for signal in _copied(loser, winner) if signal.kind in IMPORTANCE_SIGNALS]
    for signal in signals:
        signal.claim, signal.note, signal.source_ref, signal.via = winner.claim(), "", "", None
    return signals


def renewed_trust(memory: Memory, remainder: str) -> list[Signal]:
    """What spoke for a whole note still speaks for the sentences that stay. Doubts leave with the one that goes."""
    support = (SignalKind.CORROBORATED, SignalKind.CONFIRMED)
    signals = [signal for signal in _copied(memory, memory) if signal.kind in support]
    for signal in signals:
        signal.memory, signal.claim = memory, Memory(**(memory.content() | {"text": remainder})).claim()
    return signals


def _combined(survivor: Memory, others: Sequence[Memory]) -> dict[str, Any]:
    everyone = [survivor, *others]
    expiries = [memory.expires_at for memory in everyone if memory.expires_at]
    ends = [memory.valid_until for memory in everyone if memory.valid_until]
    return {
        "tags": list(dict.fromkeys(tag for memory in everyone for tag in memory.tags))[: limits.TAGS],
        "arc": next((memory.arc for memory in everyone if memory.arc), ""),
        "pinned": any(memory.pinned for memory in everyone),
        "valid_from": began
        if (began := min(one.holds_from for one in everyone)) < survivor.holds_from
        else survivor.valid_from,
        "valid_until": max(ends) if len(ends) == len(everyone) else None,
        "lesson": pooled(survivor, others) if survivor.lesson else {},
        "expires_at": max(expiries) if len(expiries) == len(everyone) else None,
    }


def _evidence_of(other: Memory, survivor: Memory) -> list[Signal]:
    """Its source and its signals, as signals about the survivor. Other words can corroborate, but not confirm."""
    evidence = [
        Signal(
            memory=survivor,
            kind=SignalKind.CORROBORATED,
            source=other.source,
            source_ref=other.reference,
            conversation_id=other.conversation_id,
            at=other.observed_at,
            actor_kind=other.author_kind,
            actor_name=other.author_name,
            token_id=other.token_id if other.author_name == other.actor_name else None,
        )
    ]
    if other.author_kind == ActorKind.AGENT and was_recalled(survivor, by=other.author_name, before=other.created_at):
        # The agent only put what it had recalled into other words.
        evidence[0].kind = SignalKind.ECHOED
    for signal in _copied(other, survivor):
        if signal.kind == SignalKind.CONFIRMED:
            signal.kind = SignalKind.CORROBORATED
        evidence.append(signal)
    for signal in evidence:
        signal.via = other
    return evidence


def _copied(origin: Memory, heir: Memory) -> list[Signal]:
    releases = heir.signals.standing().filter(kind=SignalKind.RELEASED)
    released_at = releases.aggregate(last=Max("at"))["last"]
    signals = _still_in_force(origin)
    for signal in signals:
        signal.id, signal.memory, signal.created_at = new_id(), heir, timezone.now()
        if released_at and signal.kind in IMPORTANCE_SIGNALS:
            # Whoever released the heir did not release this.
            signal.at = max(signal.at, released_at + timedelta(microseconds=1))
    return signals


def _still_in_force(memory: Memory) -> list[Signal]:
    claim = memory.claim()
    signals: list[Signal] = []
    for signal in memory.signals.standing().order_by("at", "id"):
        if signal.kind == SignalKind.RELEASED:
            signals = [earlier for earlier in signals if earlier.kind not in IMPORTANCE_SIGNALS]
        elif signal.kind not in TRUST_SIGNALS or signal.claim == claim:
            signals.append(signal)
    return signals
