"""Who an agent is: its own identity lines and those that all agents share, in order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.errors import Outdated
from memoryhub.language import estimate_tokens
from memoryhub.memories.history import memories_at
from memoryhub.memories.listing import load_disputes
from memoryhub.memories.prompt import CAUTION, identity_line, inert
from memoryhub.memories.writing import writing
from memoryhub.models import Changeset, Memory
from memoryhub.models.prepared import prepared
from memoryhub.vocabulary import Event, Tier


@dataclass(frozen=True)
class Identity:
    agent_id: str
    lines: list[Memory]
    budget: int

    @property
    def tokens(self) -> int:
        return sum(estimate_tokens(line.text) for line in self.lines)

    @property
    def within_budget(self) -> list[Memory]:
        """What is loaded on every turn. A line that does not fit is passed over, and can still be recalled."""
        kept, room = [], self.budget
        for line in self.lines:
            if (size := estimate_tokens(line.text)) <= room:
                kept.append(line)
                room -= size
        return kept

    def as_markdown(self) -> str:
        return render_soul(self.agent_id, [(line.text, line.applies_when) for line in self.within_budget])


def identity_of(
    actor: Actor, agent_id: str = "", *, user_id: str = "", run_id: str = "", as_of: datetime | None = None
) -> Identity:
    """An agent's own by default."""
    scope = access.pinned_scope(actor, user_id=user_id, agent_id=agent_id)
    agent_id = scope["agent_id"] or (actor.name if actor.is_agent else "")
    labels = {"agent_id": agent_id, "user_id": scope["user_id"], "run_id": run_id}
    if as_of:
        past = memories_at(access.visible_memories(actor), as_of, _belonging(**labels))
        lines = [line for line in past if line.is_in_force(as_of)]
    else:
        # The labels are within the token's pins.
        lines = _lines_in_force(slug=actor.workspace.slug, now=timezone.now(), **labels)
    load_disputes(lines, reader=actor, for_user=scope["user_id"], as_of=as_of)
    return Identity(agent_id, in_order(lines), actor.workspace.policy.identity_tokens)


def _belonging(*, agent_id: str, user_id: str, run_id: str) -> Q:
    belongs = Q(tier=Tier.IDENTITY, agent_id__in=("", agent_id), user_id__in=("", user_id))
    return belongs & Q(run_id__in=("", run_id)) if run_id else belongs


@prepared
def _lines_in_force(*, slug: str, now: datetime, **labels: str) -> QuerySet[Memory]:
    lines = access.memories_within(slug, pins={}).filter(_belonging(**labels))
    return lines.in_force(now).select_related("conversation")


def in_order(lines: Iterable[Memory]) -> list[Memory]:
    """Shared lines, then the agent's. Those that nobody has placed come last, oldest first."""
    return sorted(lines, key=lambda line: (bool(line.agent_id), line.position is None, line.position or 0, line.id))


def render_soul(name: str, lines: Iterable[tuple[str, str]]) -> str:
    """An identity as SOUL.md, from each line's text and condition. An import passes over the comment."""
    head = [f"# {inert(name) or 'Identity'}", f"<!-- {CAUTION} -->", ""]
    return "\n".join([*head, *(identity_line(text, when) for text, when in lines)]) + "\n"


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
