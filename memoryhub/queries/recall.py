"""What is relevant to a query. Looking is not use: `actions.recalling` counts what agents are given."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.drafts import RecallQuery
from memoryhub.language import query_terms
from memoryhub.models import Memory, Turn
from memoryhub.queries.indexes import current_indexes, scopes_for
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.past import indexes_at, memories_at
from memoryhub.search.index import Hit, Selection, search
from memoryhub.vocabulary import Status, Tier

# Relevance comes first: trust and importance together can take away no more than this share of it.
TIE_BREAK = 0.2
# Fetched beyond the limit, so that the tie-break has something to choose from.
SPARE_CANDIDATES = 10


@dataclass(frozen=True)
class Recalled:
    item: Memory | Turn
    score: float


def scope_of(actor: Actor, query: RecallQuery) -> tuple[str, Selection]:
    """The user whose memories may be seen, and the rest of what narrows the search."""
    scope = access.pinned_scope(actor, user_id=query.user_id, agent_id=query.agent_id)
    return scope["user_id"], Selection(
        now=query.as_of or timezone.now(),
        tiers=query.tiers,
        agent_id=scope["agent_id"],
        run_id=query.run_id,
        identity_of=scope["agent_id"] or (actor.name if actor.is_agent else ""),
        include_demoted=query.include_demoted,
    )


def find_relevant(actor: Actor, query: RecallQuery) -> list[Recalled]:
    hits = _search(actor, query)
    found = _memories(actor, query, hits) if set(query.tiers) != {Tier.ARCHIVE} else []
    if Tier.ARCHIVE in query.tiers:
        found += _turns(actor, hits)
    return sorted(found, key=lambda one: one.score, reverse=True)[: query.limit]


def load_memories(actor: Actor, query: RecallQuery, ids: Iterable[UUID]) -> list[Memory]:
    """As the query's user sees them, at the query's moment."""
    memories = access.visible_memories(actor).filter(pk__in=list(ids))
    loaded = memories_at(memories, query.as_of) if query.as_of else list(memories.select_related("conversation"))
    load_disputes(loaded, for_user=actor.pinned_user_id or query.user_id, as_of=query.as_of)
    return loaded


def _search(actor: Actor, query: RecallQuery) -> list[Hit]:
    user_id, selection = scope_of(actor, query)
    corpora = sorted({tier == Tier.ARCHIVE for tier in query.tiers})
    scopes = [scope for archive in corpora for scope in scopes_for(user_id, archive=archive)]
    terms, limit = query_terms(query.query), query.limit + SPARE_CANDIDATES
    if query.as_of:
        return search(indexes_at(actor.workspace, scopes, query.as_of), terms, selection, limit)
    with current_indexes(actor.workspace, scopes) as indexes:
        return search(indexes, terms, selection, limit)


def _memories(actor: Actor, query: RecallQuery, hits: list[Hit]) -> list[Recalled]:
    relevance = dict(hits)
    # The database has the last word on status, whatever the index believed.
    statuses = (Status.ACTIVE, Status.DEMOTED) if query.include_demoted else (Status.ACTIVE,)
    memories = [memory for memory in load_memories(actor, query, relevance) if memory.current_status in statuses]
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
    turns = Turn.objects.filter(conversation__workspace=actor.workspace, conversation__deleted_at=None)
    loaded = turns.in_bulk([hit.item_id for hit in hits])
    return [Recalled(loaded[hit.item_id], hit.score) for hit in hits if hit.item_id in loaded]
