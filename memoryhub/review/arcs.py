"""Memories that stand or fall together: those of one conversation, and those that a person gave one name."""

from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import Page, page_of
from memoryhub.errors import Invalid
from memoryhub.memories.editing import get_to_change
from memoryhub.memories.listing import load_disputes
from memoryhub.memories.screening import read_ahead, screen
from memoryhub.memories.writing import writing
from memoryhub.models import Changeset, Memory
from memoryhub.proposals import retire_groundless_near
from memoryhub.review.survey import Survey
from memoryhub.schemas import MemoryChanges, parse
from memoryhub.vocabulary import LIVE_STATUSES, Event


@dataclass(frozen=True)
class Arc:
    fellows: Page[Memory]
    is_safe: bool
    """From housekeeping."""


def arc_of(actor: Actor, memory: Memory, *, limit: int) -> Arc | None:
    ties = Q()
    if memory.arc:
        ties |= Q(arc=memory.arc)
    if memory.conversation_id:
        ties |= Q(conversation=memory.conversation_id)
    if not ties:
        return None
    live = access.visible_memories(actor).with_status(*LIVE_STATUSES)
    fellows = page_of(live.filter(ties).exclude(pk=memory.pk), cursor=None, limit=limit)
    load_disputes(fellows.items)
    survey = Survey(actor.workspace, among=[memory])
    # A memory that has left recall shelters nobody, however important it was.
    witnesses = [memory] if memory.current_status in LIVE_STATUSES else fellows.items
    return Arc(fellows, is_safe=any(map(survey.spares, witnesses)))


def group_into_arc(versions: Mapping[UUID, int], name: str, *, actor: Actor) -> Changeset:
    """Takes the memories with the versions that were read. An empty name takes them out of their arcs."""
    access.require_reviewer(actor)
    if not versions:
        raise Invalid(_("Choose at least one memory."))
    name = name.strip()
    read_ahead([parse(MemoryChanges, {"version": 0, "arc": name})], actor=actor)
    with writing(actor, Event.MEMORY_EDITED) as write:
        memories = [get_to_change(actor, memory_id, version) for memory_id, version in versions.items()]
        screen({"arc": name}, actor=actor, about=versions, stored=[memory.arc for memory in memories])
        changeset = write.make_undoable()
        write.revise_all([(memory, {"arc": name}) for memory in memories if memory.arc != name])
        retire_groundless_near(actor.workspace, memories[0])
    return changeset
