"""A person's own ordering of memories: the lines of an identity, and arcs."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.editing import get_to_change
from memoryhub.actions.proposals import retire_groundless
from memoryhub.actions.screening import screen
from memoryhub.actions.writing import writing
from memoryhub.drafts import MemoryChanges, parse
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Changeset
from memoryhub.queries.identity import identity_of
from memoryhub.queries.proposals import open_cards_near
from memoryhub.vocabulary import Event


def order_identity(agent_id: str, memory_ids: Sequence[UUID], *, actor: Actor) -> Changeset:
    """Takes all of the agent's own lines, in their new order."""
    access.require_reviewer(actor)
    with writing(actor, Event.MEMORY_EDITED) as write:
        lines = {line.id: line for line in identity_of(actor, agent_id).lines if line.agent_id == agent_id}
        if sorted(memory_ids) != sorted(lines):
            raise Outdated(_("The order must name each of the agent's own lines once. Its identity may have changed."))
        changeset = write.make_undoable()
        placed = ((lines[memory_id], position) for position, memory_id in enumerate(memory_ids))
        write.revise_all([(line, {"position": position}) for line, position in placed if line.position != position])
    return changeset


def group_into_arc(versions: Mapping[UUID, int], name: str, *, actor: Actor) -> Changeset:
    """Takes the memories with the versions that were read. An empty name takes them out of their arcs."""
    access.require_reviewer(actor)
    if not versions:
        raise Invalid(_("Choose at least one memory."))
    name = parse(MemoryChanges, {"version": 0, "arc": name}).arc.strip()
    with writing(actor, Event.MEMORY_EDITED) as write:
        memories = [get_to_change(actor, memory_id, version) for memory_id, version in versions.items()]
        screen({"arc": name}, actor=actor, about=versions, stored=[memory.arc for memory in memories])
        changeset = write.make_undoable()
        write.revise_all([(memory, {"arc": name}) for memory in memories if memory.arc != name])
        retire_groundless(actor.workspace, open_cards_near(memories[0]))
    return changeset
