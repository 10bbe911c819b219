"""mem0's clients send no version, so a change applies to the memory as it is under the workspace's lock."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.editing import Changed, delete_memory, edit_memory
from memoryhub.actions.locking import locked
from memoryhub.actions.signalling import give_signal
from memoryhub.actions.sweeping import Fate, delete_conversations_of, delete_matching
from memoryhub.drafts import MemoryChanges, SignalDraft, parse
from memoryhub.drafts.conditions import APP_KEY, having
from memoryhub.mem0.bodies import BatchDelete, BatchUpdate, Entity, Feedback, Filtered, Update
from memoryhub.mem0.reading import existing
from memoryhub.mem0.routing import answer, body_of, query_of
from memoryhub.mem0.shapes import memory_out, outcome
from memoryhub.models.base import new_id
from memoryhub.queries.filtering import app_of
from memoryhub.vocabulary import SignalKind


def update(request: HttpRequest, actor: Actor, memory_id: str) -> HttpResponse:
    changed = _update(actor, memory_id, parse(Update, body_of(request)))
    return outcome(memory_out(changed.memory), held=changed.held_as is not None)


def batch_update(request: HttpRequest, actor: Actor) -> HttpResponse:
    body = parse(BatchUpdate, body_of(request))
    with locked(actor.workspace):
        changes = [_update(actor, one.memory_id, one) for one in body.memories]
    held = sum(changed.held_as is not None for changed in changes)
    return outcome({"message": f"{len(changes) - held} updated, {held} held for review."}, held=held > 0)


def delete(request: HttpRequest, actor: Actor, memory_id: str) -> HttpResponse:
    return _deleted(Counter([_delete(actor, existing(actor, memory_id).id)]))


def batch_delete(request: HttpRequest, actor: Actor) -> HttpResponse:
    ids = dict.fromkeys(one.memory_id for one in parse(BatchDelete, body_of(request)).memories)
    with locked(actor.workspace):
        return _deleted(Counter(_delete(actor, memory_id) for memory_id in ids))


def delete_all(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _deleted(delete_matching(parse(Filtered, query_of(request)).condition(), actor=actor))


def delete_entity(request: HttpRequest, actor: Actor, **parts: str) -> HttpResponse:
    entity = parse(Entity, parts)
    fates = delete_matching(having(**{f"{entity.type}_id": entity.name}), actor=actor)
    under_review = fates.total() > fates[Fate.DELETED] or (actor.is_agent and actor.workspace.policy.review_everything)
    if entity.type == "user" and not under_review:
        delete_conversations_of(entity.name, actor=actor)
    return _deleted(fates)


def feedback(request: HttpRequest, actor: Actor) -> HttpResponse:
    body = parse(Feedback, body_of(request))
    access.require_writer(actor)
    memory = existing(actor, body.memory_id)
    if body.feedback:
        kind = SignalKind.HELPED if body.feedback == "POSITIVE" else SignalKind.MISLED
        give_signal(memory.id, SignalDraft(kind=kind, note=body.feedback_reason), actor=actor)
    return answer({"id": memory.id, "feedback": body.feedback, "feedback_reason": body.feedback_reason or None})


def _update(actor: Actor, memory_id: str | UUID, body: Update) -> Changed:
    with locked(actor.workspace):
        memory = existing(actor, memory_id)
        changes: dict[str, Any] = {"version": memory.version, "text": body.text, "observed_at": body.timestamp}
        if body.metadata is not None:
            changes["metadata"] = body.metadata | ({APP_KEY: app} if (app := app_of(memory.metadata)) else {})
        if body.sets_expiry:
            changes["expires_at"] = body.expiration_date
        return edit_memory(memory.id, parse(MemoryChanges, changes), actor=actor)


def _delete(actor: Actor, memory_id: UUID) -> Fate:
    return Fate.HELD if delete_memory(memory_id, actor=actor).held_as else Fate.DELETED


def _deleted(fates: Counter[Fate]) -> HttpResponse:
    wording = {Fate.HELD: "held for review", Fate.SPARED: "kept by a reviewer's decision"}
    counts = [f"{fates[Fate.DELETED]} deleted", *(f"{fates[fate]} {wording[fate]}" for fate in wording if fates[fate])]
    return outcome({"message": f"{', '.join(counts)}.", "event_id": new_id()}, held=fates[Fate.HELD] > 0)
