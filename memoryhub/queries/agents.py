"""The agents that a workspace knows of."""

from dataclasses import dataclass

from django.db.models import Count, Q

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.queries.drift import agents_with_a_past
from memoryhub.vocabulary import Tier


@dataclass(frozen=True)
class AgentSummary:
    name: str
    tokens: int
    """Those that still work."""
    own_lines: int


def agent_names(actor: Actor) -> list[str]:
    """Those that were given a token, and those that are known only from memories."""
    names = {*actor.workspace.agents.values_list("name", flat=True), *agents_with_a_past(actor.workspace)}
    return sorted(names, key=lambda name: (name.casefold(), name))


def list_agents(actor: Actor) -> list[AgentSummary]:
    working = Count("tokens", filter=Q(tokens__revoked_at=None))
    tokens = dict(actor.workspace.agents.values_list("name").annotate(working=working))
    identities = access.visible_memories(actor).active().filter(tier=Tier.IDENTITY, user_id="")
    lines = dict(identities.values_list("agent_id").annotate(lines=Count("id")))
    return [AgentSummary(name, tokens.get(name, 0), lines.get(name, 0)) for name in agent_names(actor)]
