"""Who an agent is: its own identity lines and those that all agents share, in order."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.formats.soul import render_soul
from memoryhub.language import estimate_tokens
from memoryhub.models import Memory
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.past import memories_at
from memoryhub.vocabulary import Status, Tier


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
    belongs = Q(tier=Tier.IDENTITY, agent_id__in=("", agent_id), user_id__in=("", scope["user_id"]))
    if run_id:
        belongs &= Q(run_id__in=("", run_id))
    memories = access.visible_memories(actor)
    if as_of:
        lines = [line for line in memories_at(memories, as_of, belongs) if line.current_status == Status.ACTIVE]
    else:
        lines = list(memories.active().filter(belongs).select_related("conversation"))
    load_disputes(lines, reader=actor, for_user=scope["user_id"], as_of=as_of)
    return Identity(agent_id, in_order(lines), actor.workspace.policy.identity_tokens)


def in_order(lines: Iterable[Memory]) -> list[Memory]:
    """Shared lines, then the agent's. Those that nobody has placed come last, oldest first."""
    return sorted(lines, key=lambda line: (bool(line.agent_id), line.position is None, line.position or 0, line.id))
