"""Writes new memories, and folds repeats into what is already there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import admission, lessons
from memoryhub.actions.admission import SET_ASIDE, Hold
from memoryhub.actions.conversations import citable_conversation
from memoryhub.actions.recalling import was_recalled
from memoryhub.actions.screening import screen
from memoryhub.actions.writing import Write, writing
from memoryhub.drafts import MemoryDraft
from memoryhub.errors import Refusal
from memoryhub.models import Memory, Signal
from memoryhub.models.memories import CONTENT_FIELDS
from memoryhub.queries.withdrawals.repeats import repeating_withdrawn
from memoryhub.vocabulary import LIVE_STATUSES, TRUST_SIGNALS, Event, SignalKind, Source, Status, Tier

# After these, the same words make a new memory.
FORGOTTEN = (Status.EXPIRED, Status.DELETED)
DRAFTED_FIELDS = tuple(name for name in CONTENT_FIELDS if name in MemoryDraft.model_fields)


@dataclass(frozen=True)
class Remembered:
    memory: Memory
    created: bool


def remember(draft: MemoryDraft, *, actor: Actor) -> Remembered:
    (outcome,) = remember_all([draft], actor=actor)
    if isinstance(outcome, Refusal):
        raise outcome
    return outcome


def remember_all(
    drafts: Sequence[MemoryDraft], *, actor: Actor, as_suggestions: bool = False
) -> list[Remembered | Refusal]:
    """Answers in order. A draft that is refused does not stop the others.

    Suggestions are all held for review, and one that repeats a memory says nothing for it.
    """
    access.require_writer(actor)
    with writing(actor, Event.MEMORY_CREATED) as write:
        candidates = [_candidate_or_refusal(actor, draft) for draft in drafts]
        known = _known(actor, [candidate.repeat_key for candidate in candidates if isinstance(candidate, Memory)])
        outcomes: list[Remembered | Refusal] = []
        new, repeats = [], []
        for candidate in candidates:
            if isinstance(candidate, Refusal):
                outcomes.append(candidate)
                continue
            memory = known.setdefault(candidate.repeat_key, candidate)
            outcomes.append(Remembered(memory, created=memory is candidate))
            if memory is candidate:
                memory.status = Status.PENDING if as_suggestions else memory.status
                new.append(memory)
            elif not as_suggestions:
                repeats.append((memory, candidate))
        _create(write, new)
        for memory, repeat in repeats:
            _note_repeat(write, memory, repeat)
    return outcomes


def _create(write: Write, memories: Sequence[Memory]) -> None:
    """Words that were withdrawn wait for a reviewer, in whatever scope an agent writes them again."""
    withdrawn = repeating_withdrawn(write.actor.workspace, memories) if write.actor.is_agent else []
    for memory in withdrawn:
        memory.status = Status.PENDING
    write.create(memories)
    for memory in withdrawn:
        admission.ask_once(write.actor, memory, Hold.RESTATED)


def _candidate_or_refusal(actor: Actor, draft: MemoryDraft) -> Memory | Refusal:
    try:
        return candidate_for(actor, draft)
    except Refusal as refusal:
        return refusal


def candidate_for(actor: Actor, draft: MemoryDraft) -> Memory:
    """The unsaved memory. Whatever any door refuses in a new one is refused here."""
    scope = access.pinned_scope(actor, user_id=draft.user_id, agent_id=draft.agent_id)
    if draft.conversation_id:
        # What is drawn from a user's conversation is theirs, even if the caller forgot to say so.
        conversation = citable_conversation(actor, draft.conversation_id, scope["user_id"])
        scope["user_id"] = scope["user_id"] or conversation.user_id
    if draft.arc:
        access.require_reviewer(actor)
    given = {name: draft.stored(name) for name in DRAFTED_FIELDS}
    memory = Memory(workspace=actor.workspace, **(given | scope), **actor.stamp())
    for name, details in lessons.checked_details(actor, memory, given=given).items():
        setattr(memory, name, details)
    memory.source = admission.credible_source(actor, draft.source)
    memory.observed_at = draft.observed_at or memory.created_at
    if memory.tier == Tier.IDENTITY and actor.is_agent:
        memory.agent_id = memory.agent_id or actor.name
    if admission.holds_new(actor, memory):
        memory.status = Status.PENDING
    screen(draft, actor=actor, about=[memory.id])
    memory.repeat_key = memory.key()
    return memory


def _known(actor: Actor, keys: Iterable[str]) -> dict[str, Memory]:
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


def _note_repeat(write: Write, memory: Memory, repeat: Memory) -> None:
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
