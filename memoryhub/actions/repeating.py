"""What becomes of words that are written again: they count for the memory that already says them."""

from collections.abc import Iterable
from uuid import UUID

from django.utils import timezone

from memoryhub.access import Actor
from memoryhub.actions import admission
from memoryhub.actions.admission import SET_ASIDE, Hold
from memoryhub.actions.grouping import pairs_from, propose_pairs, weighed
from memoryhub.actions.recalling import was_recalled
from memoryhub.actions.writing import Write, writing
from memoryhub.detect.candidates import closest_clauses
from memoryhub.detect.verdicts import Method, Relation, Verdict, odds_of
from memoryhub.models import Memory, Signal
from memoryhub.queries.neighbours import can_meet
from memoryhub.vocabulary import LIVE_STATUSES, TRUST_SIGNALS, Event, SignalKind, Source, Status

# After these, the same words make a new memory.
FORGOTTEN = (Status.EXPIRED, Status.DELETED)
# The confidence that a claim which has returned conflicts with its successor.
RETURNED = 0.9


def known_by_key(actor: Actor, keys: Iterable[str]) -> dict[str, Memory]:
    """For each key that has one, the memory that a repeat should return."""
    # Filtering on the workspace in Python keeps the database on the key's index, which is far narrower.
    twins = [twin for twin in Memory.objects.filter(repeat_key__in=keys) if twin.workspace_id == actor.workspace.pk]
    loaded = {twin.id: twin for twin in twins}
    known = {}
    for twin in sorted(twins, key=lambda twin: (twin.current_status in LIVE_STATUSES, twin.updated_at)):
        survivor = _survivor(twin, loaded)
        if survivor.current_status not in (*FORGOTTEN, Status.MERGED):
            known[twin.repeat_key] = survivor
    return known


def _survivor(memory: Memory, loaded: dict[UUID, Memory]) -> Memory:
    passed = {memory.id}
    # Rollbacks can leave two memories each merged into the other.
    while memory.status == Status.MERGED and (successor_id := memory.successor_id) and successor_id not in passed:
        passed.add(successor_id)
        if successor_id not in loaded:
            loaded[successor_id] = Memory.objects.get(pk=successor_id)
        if not _still_stands_for(loaded[successor_id], memory):
            break
        memory = loaded[successor_id]
    return memory


def _still_stands_for(survivor: Memory, merged: Memory) -> bool:
    """Once corrected or moved, a survivor no longer says what was merged into it."""
    at_the_merge = survivor.versions.filter(changeset__versions__memory=merged).order_by("number").last()
    return at_the_merge is not None and at_the_merge.key() == survivor.repeat_key


def has_returned(memory: Memory, repeat: Memory) -> bool:
    """A superseded claim that is observed again may be true again, so it becomes a new memory.

    A guess, or a document, is only an echo unless it names a new source.
    """
    is_echo = repeat.source in (Source.INFERRED, Source.DOCUMENT) and repeat.reference in ("", memory.reference)
    return memory.status == Status.SUPERSEDED and repeat.observed_at > memory.updated_at and not is_echo


def dispute_successor(memory: Memory, superseded: Memory) -> None:
    """The two were found to conflict once, so no judge is needed."""
    rival, passed = superseded, set()
    while rival.status in (Status.SUPERSEDED, Status.MERGED) and rival.successor_id and rival.id not in passed:
        passed.add(rival.id)
        rival = Memory.objects.get(pk=rival.successor_id)
    if can_meet(memory, rival) and (found := closest_clauses(memory.text, rival.text)):
        verdict = Verdict(Relation.CONFLICT, *found, odds_of(RETURNED))
        pairs = list(pairs_from(verdict, Method.RETURNED, memory, [rival]))
        propose_pairs(memory.workspace, weighed(memory.workspace, pairs))


def note_repeat(write: Write, memory: Memory, repeat: Memory) -> None:
    kind = SignalKind.CONFIRMED if repeat.source == Source.CONFIRMED else SignalKind.CORROBORATED
    details = {"source_ref": repeat.reference, "at": min(repeat.observed_at, timezone.now()), **write.actor.stamp()}
    signal = Signal.about(memory, kind, Source(repeat.source), conversation_id=repeat.conversation_id, **details)
    earlier = memory.signals.standing().filter(kind__in=(*TRUST_SIGNALS, SignalKind.ECHOED), claim=signal.claim)
    is_new_voice = signal.voice not in memory.voices | {one.voice for one in earlier}
    if write.actor.is_agent and was_recalled(memory, by=write.actor.name, before=timezone.now()):
        signal.kind = SignalKind.ECHOED
    if is_new_voice or (signal.kind == SignalKind.CONFIRMED and memory.backing != Source.CONFIRMED):
        write.signal([signal])
    if memory.status in SET_ASIDE:
        told_again = is_new_voice if repeat.reference else repeat.source in (Source.STATED, Source.CONFIRMED)
        if told_again:
            admission.ask_once(write.actor, memory, Hold.RESTATED)
    elif memory.expires_at and repeat.expires_at and repeat.expires_at > memory.expires_at:
        _extend(write, memory, repeat)


def _extend(write: Write, memory: Memory, repeat: Memory) -> None:
    changes = {"expires_at": repeat.expires_at}
    if admission.holds_change(write.actor, memory, changes):
        admission.ask_once(write.actor, memory, Hold.EDIT, changes)
        return
    with writing(write.actor, Event.MEMORY_EDITED) as edit:
        edit.revise(memory, **changes)
