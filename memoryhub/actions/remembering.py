"""Writes new memories."""

from collections.abc import Sequence
from dataclasses import dataclass

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import admission, lessons
from memoryhub.actions.admission import Hold
from memoryhub.actions.conversations import citable_conversation
from memoryhub.actions.locking import locked
from memoryhub.actions.repeating import dispute_successor, has_returned, known_by_key, note_repeat
from memoryhub.actions.screening import screen
from memoryhub.actions.writing import Write, writing
from memoryhub.drafts import MemoryDraft
from memoryhub.errors import Refusal
from memoryhub.models import Memory
from memoryhub.models.memories import CONTENT_FIELDS
from memoryhub.queries.withdrawals.repeats import repeating_withdrawn
from memoryhub.vocabulary import Event, Status, Tier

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


def remember_together(drafts: list[MemoryDraft], *, actor: Actor) -> list[Remembered]:
    """All or none, for callers who cannot be told that only some were refused."""
    with locked(actor.workspace):
        remembered = []
        for outcome in remember_all(drafts, actor=actor):
            if isinstance(outcome, Refusal):
                raise outcome
            remembered.append(outcome)
    return remembered


def remember_all(
    drafts: Sequence[MemoryDraft], *, actor: Actor, as_suggestions: bool = False
) -> list[Remembered | Refusal]:
    """Answers in order. A draft that is refused does not stop the others.

    Suggestions are all held for review, and one that repeats a memory says nothing for it.
    """
    access.require_writer(actor)
    with writing(actor, Event.MEMORY_CREATED) as write:
        candidates = [_candidate_or_refusal(actor, draft) for draft in drafts]
        known = known_by_key(actor, [one.repeat_key for one in candidates if isinstance(one, Memory)])
        outcomes: list[Remembered | Refusal] = []
        new, repeats, returned = [], [], {}
        for candidate in candidates:
            if isinstance(candidate, Refusal):
                outcomes.append(candidate)
                continue
            if (twin := known.get(candidate.repeat_key)) and has_returned(twin, candidate):
                returned[candidate] = known.pop(candidate.repeat_key)
            memory = known.setdefault(candidate.repeat_key, candidate)
            outcomes.append(Remembered(memory, created=memory is candidate))
            if memory is candidate:
                memory.status = Status.PENDING if as_suggestions else memory.status
                new.append(memory)
            elif not as_suggestions:
                repeats.append((memory, candidate))
        _create(write, new)
        for memory, twin in returned.items():
            dispute_successor(memory, twin)
        for memory, repeat in repeats:
            note_repeat(write, memory, repeat)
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
