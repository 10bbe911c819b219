from uuid import UUID

from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.editing import Changed, check_version
from memoryhub.actions.proposals import retire_groundless
from memoryhub.actions.screening import screen
from memoryhub.actions.writing import writing
from memoryhub.drafts import SignalDraft
from memoryhub.errors import Forbidden, Invalid
from memoryhub.models import Signal
from memoryhub.queries.proposals import open_cards_near
from memoryhub.vocabulary import TRUST_SIGNALS, Event, SignalKind, Source

PEOPLE_ONLY = (SignalKind.CONFIRMED, SignalKind.RELEASED)


def give_signal(memory_id: UUID, draft: SignalDraft, *, actor: Actor, version: int | None = None) -> Changed:
    """With `version`, nobody vouches for words that they have not read. A person's signal can be undone."""
    access.require_writer(actor)
    if draft.kind == SignalKind.ECHOED:
        raise Invalid(_("kind: Only the server gives the signal “echoed”."))
    if actor.is_agent and draft.kind in PEOPLE_ONLY:
        raise Forbidden(_("Only a person can give the signal “%(kind)s”.") % {"kind": draft.kind})
    with writing(actor, Event.MEMORY_SIGNALLED) as write:
        memory = access.get_memory(actor, memory_id)
        check_version(memory, version)
        if draft.kind in TRUST_SIGNALS:
            access.require_own(actor, memory)
        screen(draft, actor=actor, about=[memory.id])
        changeset = None if actor.is_agent else write.make_undoable()
        details = {"source_ref": draft.source_ref, "note": draft.note, **actor.stamp()}
        write.signal([Signal.about(memory, draft.kind, _source_of(actor, draft), **details)])
        retire_groundless(actor.workspace, open_cards_near(memory))
    return Changed(memory, changeset=changeset)


def _source_of(actor: Actor, draft: SignalDraft) -> Source:
    if not actor.is_agent:
        return Source.CONFIRMED if draft.kind == SignalKind.CONFIRMED else Source.STATED
    return Source.DOCUMENT if draft.source_ref else Source.INFERRED
