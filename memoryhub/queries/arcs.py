"""Memories that stand or fall together: those of one conversation, and those that a person gave one name."""

from dataclasses import dataclass

from django.db.models import Q

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.models import Memory
from memoryhub.queries.housekeeping import Survey
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.paging import Page, page_of
from memoryhub.vocabulary import LIVE_STATUSES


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
