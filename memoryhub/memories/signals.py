"""Evidence about a memory, which moves its scores and changes none of its words."""

from uuid import UUID

from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.errors import Forbidden, Invalid
from memoryhub.memories.editing import Changed, check_version
from memoryhub.memories.screening import read_ahead, screen
from memoryhub.memories.vouching import vouched_among
from memoryhub.memories.writing import writing
from memoryhub.models import Memory, Signal
from memoryhub.proposals import retire_groundless_near
from memoryhub.schemas import SignalDraft
from memoryhub.vocabulary import TRUST_SIGNALS, Event, SignalKind, Source

PEOPLE_ONLY = (SignalKind.CONFIRMED, SignalKind.RELEASED)


def give_signal(memory_id: UUID, draft: SignalDraft, *, actor: Actor, version: int | None = None) -> Changed:
    """With `version`, nobody vouches for words that they have not read. A person's signal can be undone."""
    access.require_writer(actor)
    if draft.kind == SignalKind.ECHOED:
        raise Invalid(_("kind: Only the server gives the signal “echoed”."))
    if actor.is_agent and draft.kind in PEOPLE_ONLY:
        raise Forbidden(_("Only a person can give the signal “%(kind)s”.") % {"kind": draft.kind})
    read_ahead([draft], actor=actor)
    with writing(actor, Event.MEMORY_SIGNALLED) as write:
        memory = access.get_memory(actor, memory_id)
        check_version(memory, version)
        if draft.kind in TRUST_SIGNALS:
            access.require_own(actor, memory)
        screen(draft, actor=actor, about=[memory.id])
        changeset = None if actor.is_agent else write.make_undoable()
        details = {"source_ref": draft.source_ref, "note": draft.note, **actor.stamp()}
        held = actor.is_agent and draft.kind == SignalKind.CONTRADICTED and bool(vouched_among([memory]))
        write.signal([Signal.about(memory, draft.kind, _source_of(actor, draft, memory), held=held, **details)])
        retire_groundless_near(actor.workspace, memory)
    return Changed(memory, changeset=changeset)


def _source_of(actor: Actor, draft: SignalDraft, memory: Memory) -> Source:
    if not actor.is_agent:
        return Source.CONFIRMED if draft.kind == SignalKind.CONFIRMED else Source.STATED
    backs_itself = draft.kind == SignalKind.CORROBORATED and memory.authorship == actor.authorship
    return Source.DOCUMENT if draft.source_ref and not backs_itself else Source.INFERRED
