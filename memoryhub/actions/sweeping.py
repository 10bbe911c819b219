"""Deletes all that a filter matches. These are ordinary deletes: held where one would be, and kept in the trash."""

from collections import Counter
from enum import Enum, auto

from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import admission
from memoryhub.actions.admission import Hold
from memoryhub.actions.conversations import put_in_trash
from memoryhub.actions.writing import writing
from memoryhub.drafts.conditions import Condition, is_scoped
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Memory
from memoryhub.queries.filtering import deletable
from memoryhub.queries.paging import batched
from memoryhub.vocabulary import Event, Status

# Other writers get their turn between chunks.
CHUNK = 500


class Fate(Enum):
    DELETED = auto()
    HELD = auto()
    SPARED = auto()
    """A reviewer has already rejected its deletion."""


def delete_matching(condition: Condition, *, actor: Actor) -> Counter[Fate]:
    access.require_writer(actor)
    if not is_scoped(condition):
        raise Invalid(_("Say whose memories to delete: a user_id, agent_id, app_id or run_id. Nothing was deleted."))
    matches = deletable(actor, condition)
    fates: Counter[Fate] = Counter()
    for ids in batched(list(matches.ids()), CHUNK):
        with writing(actor, Event.MEMORY_DELETED) as write:
            decided = {memory: _fate_of(actor, memory) for memory in matches.candidates.filter(pk__in=ids)}
            if going := [memory for memory, fate in decided.items() if fate == Fate.DELETED]:
                write.make_undoable()
                write.revise_all([(memory, {"status": Status.DELETED}) for memory in going])
        fates.update(decided.values())
    return fates


def delete_conversations_of(user_id: str, *, actor: Actor) -> None:
    access.require_writer(actor)
    theirs = access.visible_conversations(actor).filter(**access.pinned_scope(actor, user_id=user_id))
    for ids in batched(list(theirs.values_list("pk", flat=True)), CHUNK):
        with writing(actor, Event.CONVERSATION_DELETED) as write:
            write.make_undoable()
            put_in_trash(write, list(theirs.filter(pk__in=ids)))


def _fate_of(actor: Actor, memory: Memory) -> Fate:
    if not admission.holds_change(actor, memory, {}):
        return Fate.DELETED
    try:
        admission.hold_change(actor, memory, Hold.DELETE)
    except Outdated:
        return Fate.SPARED
    return Fate.HELD
