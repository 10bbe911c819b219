"""Changes to one memory: correct, disable, set expiry, delete, roll back."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import admission, lessons
from memoryhub.actions.admission import Hold
from memoryhub.actions.conversations import citable_conversation
from memoryhub.actions.screening import screen
from memoryhub.actions.writing import writing
from memoryhub.drafts import MemoryChanges
from memoryhub.errors import Forbidden, Invalid, NotFound, Outdated
from memoryhub.language import normalise
from memoryhub.models import Changeset, Memory, Proposal
from memoryhub.vocabulary import Event, Source, Status, Tier


@dataclass(frozen=True)
class Changed:
    memory: Memory
    held_as: Proposal | None = None
    """The card on which the change waits, if it was held."""
    changeset: Changeset | None = None
    """What to undo, if anything changed."""


def edit_memory(memory_id: UUID, changes: MemoryChanges, *, actor: Actor) -> Changed:
    with writing(actor, Event.MEMORY_EDITED, note=changes.note) as write:
        memory = get_to_change(actor, memory_id, changes.version)
        values = new_values(actor, memory, changes)
        if not values:
            return Changed(memory)
        if admission.holds_change(actor, memory, values):
            return Changed(memory, held_as=admission.hold_change(actor, memory, Hold.EDIT, values))
        revision = with_consequences(memory, values)
        if _returns_unread(memory, values):
            revision["status"] = Status.PENDING
        changeset = write.make_undoable()
        write.revise(memory, **revision)
    return Changed(memory, changeset=changeset)


def delete_memory(memory_id: UUID, *, actor: Actor, version: int | None = None) -> Changed:
    with writing(actor, Event.MEMORY_DELETED) as write:
        memory = get_to_change(actor, memory_id, version)
        if memory.status == Status.DELETED:
            return Changed(memory)
        if admission.holds_change(actor, memory, {}):
            return Changed(memory, held_as=admission.hold_change(actor, memory, Hold.DELETE))
        changeset = write.make_undoable()
        write.revise(memory, status=Status.DELETED)
    return Changed(memory, changeset=changeset)


def roll_back_memory(memory_id: UUID, *, to: int, version: int, actor: Actor) -> Changed:
    """Makes a new version that equals an old one."""
    access.require_reviewer(actor)
    with writing(actor, Event.MEMORY_ROLLED_BACK) as write:
        memory = get_to_change(actor, memory_id, version)
        target = memory.versions.filter(number=to).first()
        if target is None:
            raise NotFound(_("No such version."))
        if not target.text:
            raise Invalid(_("That version's words went when the trash was emptied."))
        content = target.content()
        if target.status == Status.PENDING and not admission.still_waits(memory, content):
            # Choosing these words is a review of them. What is suspect needs its card, which shows what is hidden.
            content["status"] = Status.ACTIVE
        if content == memory.content():
            return Changed(memory)
        changeset = write.make_undoable()
        write.revise(memory, **content)
    return Changed(memory, changeset=changeset)


def get_to_change(actor: Actor, memory_id: UUID, version: int | None) -> Memory:
    access.require_writer(actor)
    memory = access.get_memory(actor, memory_id)
    access.require_own(actor, memory)
    check_version(memory, version)
    return memory


def check_version(memory: Memory, version: int | None) -> None:
    if version is not None and version != memory.version:
        message = _("The memory has changed: you read version %(read)d, and it is now at version %(now)d.")
        raise Outdated(message % {"read": version, "now": memory.version})


def new_values(actor: Actor, memory: Memory, changes: MemoryChanges) -> dict[str, Any]:
    """The fields that the changes would alter, once checked and screened."""
    current = memory.content() | {"status": memory.current_status}
    values = {name: value for name, value in changes.given().items() if value != current[name]}
    _check(actor, memory, values)
    screen(changes, actor=actor, about=[memory.id], stored=[current])
    if "source" in values or _changes_claim(memory, values):
        values["source"] = _source_after_edit(actor, memory, values.get("source"))
    if actor.is_agent and values.get("tier") == Tier.IDENTITY and not values.get("agent_id", memory.agent_id):
        values["agent_id"] = actor.name
    if values.keys() & {"kind", "lesson", "question"}:
        after = Memory(id=memory.id, **(memory.content() | values))
        details = lessons.checked_details(actor, after, given=values, known_traces=memory.traces)
        values = {name: value for name, value in (values | details).items() if value != current[name]}
    if memory.status == Status.EXPIRED and "expires_at" in values:
        values.setdefault("status", Status.ACTIVE)
    return values


def with_consequences(memory: Memory, values: dict[str, Any]) -> dict[str, Any]:
    """The values, and what follows from them unless they say otherwise."""
    implied: dict[str, Any] = {}
    if _changes_claim(memory, values):
        implied["observed_at"] = timezone.now()
    if values.get("status") == Status.ACTIVE:
        implied["successor_id"] = None
        if memory.expires_at and memory.expires_at <= timezone.now():
            implied["expires_at"] = None
    if "tier" in values:
        implied["position"] = None
    return implied | values


def reworded(memory: Memory, text: str | None) -> dict[str, Any]:
    """The changes for a reviewer's own wording, which they thereby vouch for."""
    if text is None or text == memory.text:
        return {}
    return with_consequences(memory, {"text": text, "source": Source.CONFIRMED})


def _returns_unread(memory: Memory, values: dict[str, Any]) -> bool:
    """Leaving the trash, or getting a later expiry, is no way round a card. A verdict on a held memory stands."""
    if values.get("status") != Status.ACTIVE or memory.current_status in (Status.PENDING, Status.REJECTED):
        return False
    kept = {name: value for name, value in memory.content().items() if name not in values}
    return admission.still_waits(memory, kept)


def _changes_claim(memory: Memory, values: dict[str, Any]) -> bool:
    return "text" in values and normalise(values["text"]) != normalise(memory.text)


def _source_after_edit(actor: Actor, memory: Memory, claimed: Source | None) -> Source:
    """An agent's words do not inherit a person's confirmation, and a person's words are no longer a guess."""
    if claimed is None and (actor.is_agent or memory.source == Source.CONFIRMED):
        claimed = Source(memory.source)
    return admission.credible_source(actor, claimed)


def _check(actor: Actor, memory: Memory, values: dict[str, Any]) -> None:
    if "user_id" in values:
        raise Invalid(_("user_id: A memory cannot move to another user. Write a new one instead."))
    if "agent_id" in values and actor.pinned_agent_id:
        raise Forbidden(_("This token is pinned to another %(label)s.") % {"label": "agent_id"})
    if "arc" in values:
        access.require_reviewer(actor)
    if "status" in values:
        access.require_reviewer(actor)
        if values["status"] not in (Status.ACTIVE, Status.DISABLED):
            raise Invalid(_("status: Only active and disabled can be set directly."))
    elif values and memory.status == Status.DELETED:
        raise Outdated(_("The memory has been deleted."))
    if values.get("conversation_id"):
        citable_conversation(actor, values["conversation_id"], memory.user_id)
