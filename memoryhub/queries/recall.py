"""What an agent gets for a query."""

from dataclasses import dataclass

from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.drafts import RecallQuery
from memoryhub.language import query_terms
from memoryhub.models import Memory, Turn
from memoryhub.queries.indexes import current_indexes, scopes_for
from memoryhub.queries.memories import load_disputes
from memoryhub.search.index import Hit, Selection, search
from memoryhub.vocabulary import Tier

# Relevance comes first: trust and importance together can take away no more than this share of it.
TIE_BREAK = 0.2
# Fetched beyond the limit, so that the tie-break has something to choose from.
SPARE_CANDIDATES = 10


@dataclass(frozen=True)
class Recalled:
    item: Memory | Turn
    score: float


def recall(actor: Actor, query: RecallQuery) -> list[Recalled]:
    scope = access.pinned_scope(actor, user_id=query.user_id, agent_id=query.agent_id)
    selection = Selection(
        now=timezone.now(),
        tiers=query.tiers,
        agent_id=scope["agent_id"],
        run_id=query.run_id,
        identity_of=scope["agent_id"] or (actor.name if actor.is_agent else ""),
    )
    scopes = [
        one
        for archive in sorted({tier == Tier.ARCHIVE for tier in query.tiers})
        for one in scopes_for(scope["user_id"], archive=archive)
    ]
    with current_indexes(actor.workspace, scopes) as indexes:
        hits = search(indexes, query_terms(query.query), selection, query.limit + SPARE_CANDIDATES)
    found = _memories(actor, hits) if set(query.tiers) != {Tier.ARCHIVE} else []
    if Tier.ARCHIVE in query.tiers:
        found += _turns(actor, hits)
    return sorted(found, key=lambda one: one.score, reverse=True)[: query.limit]


def _memories(actor: Actor, hits: list[Hit]) -> list[Recalled]:
    relevance = dict(hits)
    # The database has the last word on status, whatever the index believed.
    memories = list(access.visible_memories(actor).active().filter(pk__in=relevance).select_related("conversation"))
    load_disputes(memories)
    memories.sort(key=lambda memory: (memory.observed_at, memory.id), reverse=True)
    scores = {
        memory.id: relevance[memory.id] * (1 - TIE_BREAK * (1 - (memory.trust + memory.importance) / 2))
        for memory in memories
    }
    # The sides of a dispute share their best score. The stable sort then leaves the newer one first.
    return [
        Recalled(memory, max(scores.get(side, 0.0) for side in (memory.id, *memory.conflicts_with)))
        for memory in memories
    ]


def _turns(actor: Actor, hits: list[Hit]) -> list[Recalled]:
    turns = Turn.objects.filter(conversation__workspace=actor.workspace).select_related("conversation")
    loaded = turns.in_bulk([hit.item_id for hit in hits])
    return [Recalled(loaded[hit.item_id], hit.score) for hit in hits if hit.item_id in loaded]
