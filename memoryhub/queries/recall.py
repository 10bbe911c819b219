"""What is relevant to a query. Looking is not use: `actions.recalling` counts what agents are given."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, prefetch_related_objects
from django.utils import timezone

from memoryhub import access, engines
from memoryhub.access import Actor
from memoryhub.drafts import RecallQuery
from memoryhub.drafts.conditions import Operator, Term, asks_for_any, named, requirements
from memoryhub.drafts.recall import FilteredQuery
from memoryhub.errors import Unavailable
from memoryhub.inference.vectors import Floats
from memoryhub.models import Memory, Turn
from memoryhub.queries.filtering import Matches, owners_for, readable
from memoryhub.queries.indexes import current_indexes
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.past import index_at, memories_at
from memoryhub.queries.scopes import Scope, scopes_for, terms_of
from memoryhub.scoring.evidence import remaining
from memoryhub.search.index import Entry, Index, Selection
from memoryhub.search.ranking import Ranked, rank
from memoryhub.vocabulary import Status, Tier

logger = logging.getLogger(__name__)

# Relevance comes first: trust, importance and recency together can take away no more than this share of it.
TIE_BREAK = 0.2
RECENCY_HALF_LIFE = timedelta(days=180)
# Fetched beyond the limit, so that the tie-break has something to choose from.
SPARE_CANDIDATES = 10
BEFORE_ANY_EXPIRY = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Recalled:
    item: Memory | Turn
    score: float
    match: Ranked | None = None
    """How it matched. None for what is sent whatever the query, such as an identity line."""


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
        among=_under(actor, query.address_prefix, scope["user_id"]) if query.address_prefix else None,
    )


def find_relevant(actor: Actor, query: RecallQuery) -> list[Recalled]:
    matches = _search(actor, query)
    found = _memories(actor, query, matches) if set(query.tiers) != {Tier.ARCHIVE} else []
    if Tier.ARCHIVE in query.tiers:
        found += _turns(actor, matches)
    return sorted(found, key=lambda one: one.score, reverse=True)[: query.limit]


def find_filtered(actor: Actor, query: FilteredQuery) -> list[Recalled]:
    """The filter applies before the ranking, so that what it leaves out takes up no place."""
    allowed = readable(actor, query.condition, with_expired=query.with_expired)
    matches = _search_among(actor, query, allowed)
    memories = list(allowed.candidates.filter(pk__in=matches))
    load_disputes(memories, reader=actor, for_user=actor.pinned_user_id or _sole(query, "user_id"))
    found = [one for one in _scored(memories, matches, timezone.now()) if one.score >= query.least_score]
    return sorted(found, key=lambda one: one.score, reverse=True)[: query.limit]


def load_memories(actor: Actor, query: RecallQuery, ids: Iterable[UUID]) -> list[Memory]:
    """As the query's user sees them, at the query's moment."""
    memories = access.visible_memories(actor).filter(pk__in=list(ids))
    loaded = memories_at(memories, query.as_of) if query.as_of else list(memories)
    # A join would slow every recall, and many find nothing that cites a conversation.
    prefetch_related_objects([memory for memory in loaded if memory.conversation_id], "conversation")
    load_disputes(loaded, reader=actor, for_user=actor.pinned_user_id or query.user_id, as_of=query.as_of)
    return loaded


def _under(actor: Actor, prefix: str, user_id: str) -> set[UUID]:
    memories = access.visible_memories(actor).under(prefix).filter(user_id__in=("", user_id))
    return set(memories.values_list("pk", flat=True))


def _search(actor: Actor, query: RecallQuery) -> dict[UUID, Ranked]:
    user_id, selection = scope_of(actor, query)
    corpora = sorted({tier == Tier.ARCHIVE for tier in query.tiers})
    scopes = [scope for archive in corpora for scope in scopes_for(user_id, archive=archive)]
    limit = query.limit + SPARE_CANDIDATES
    vector = _embedded(query.query)
    if query.as_of:
        past = [index_at(actor.workspace, scope, query.as_of, with_vectors=vector is not None) for scope in scopes]
        ranked = rank(past, query.query, vector, selection, limit)
    else:
        with current_indexes(actor.workspace, scopes, with_vectors=vector is not None) as indexes:
            ranked = rank(indexes, query.query, vector, selection, limit)
    return {match.item_id: match for match in ranked}


def _search_among(actor: Actor, query: FilteredQuery, allowed: Matches) -> dict[UUID, Ranked]:
    owners, among = owners_for(actor, query.condition), None
    match requirements(query.condition):
        case [Term("user_id", Operator.IN, users)] if owners:
            # The usual filter, which the choice of indexes meets without reading a row.
            owners &= set(users)
        case _:
            among = set(allowed.ids())
    selection = Selection(
        now=BEFORE_ANY_EXPIRY if query.with_expired else timezone.now(),
        tiers=(Tier.IDENTITY, Tier.FACT),
        agent_id=actor.pinned_agent_id,
        identity_of=actor.pinned_agent_id or _sole(query, "agent_id") or (actor.name if actor.is_agent else ""),
        among=among,
    )
    retired = [_index_of(allowed.candidates.filter(status=Status.EXPIRED))] if query.with_expired else []
    vector = _embedded(query.query)
    limit = query.limit + SPARE_CANDIDATES
    scopes = [Scope(""), Scope(None)] if owners is None else [Scope(owner) for owner in sorted(owners)]
    with current_indexes(actor.workspace, scopes, with_vectors=vector is not None) as current:
        ranked = rank([*current, *retired], query.query, vector, selection, limit, weak=query.with_weak)
    return {match.item_id: match for match in ranked}


def _sole(query: FilteredQuery, label: str) -> str | None:
    """The one value that the filter names: empty if it names none, and None if several."""
    values = named(query.condition, label)
    return None if len(values) > 1 or asks_for_any(query.condition, label) else "".join(values)


def _index_of(memories: Iterable[Memory]) -> Index:
    """For those that have left the indexes. They are found by their keywords alone."""
    return Index(
        Entry(one.id, one.tier, one.agent_id, one.run_id, terms_of(one), searchable=True, expires_at=None)
        for one in memories
    )


def _embedded(text: str) -> Floats | None:
    """None, and keywords serve, if there is no embedder or it fails."""
    try:
        embed = engines.embedder()
        return None if embed is None else embed([text])[0]
    except Unavailable as refusal:
        logger.warning("Recall went by keywords alone: %s", refusal)
        return None


def _memories(actor: Actor, query: RecallQuery, matches: dict[UUID, Ranked]) -> list[Recalled]:
    # The database has the last word on status, whatever the index believed.
    statuses = (Status.ACTIVE, Status.DEMOTED) if query.include_demoted else (Status.ACTIVE,)
    memories = [memory for memory in load_memories(actor, query, matches) if memory.current_status in statuses]
    return _scored(memories, matches, query.as_of or timezone.now())


def _scored(memories: Iterable[Memory], matches: dict[UUID, Ranked], now: datetime) -> list[Recalled]:
    memories = sorted(memories, key=lambda memory: (memory.observed_at, memory.id), reverse=True)
    scores = {memory.id: matches[memory.id].score * standing_of(memory, now) for memory in memories}
    # The sides of a dispute share their best score. The stable sort then leaves the newer one first.
    return [
        Recalled(memory, max(scores.get(side, 0.0) for side in (memory.id, *memory.conflicts_with)), matches[memory.id])
        for memory in memories
    ]


def standing_of(memory: Memory, now: datetime) -> float:
    """The share of its relevance that a memory keeps."""
    recency = remaining(memory.observed_at, now, RECENCY_HALF_LIFE)
    return 1 - TIE_BREAK * (1 - (2 * memory.trust + 2 * memory.importance + recency) / 5)


def _turns(actor: Actor, matches: dict[UUID, Ranked]) -> list[Recalled]:
    # Given a join, SQLite would start from the workspace's conversations and read every turn.
    conversation = actor.workspace.conversations.filter(pk=OuterRef("conversation_id"), deleted_at=None)
    turns = Turn.objects.filter(Exists(conversation)).in_bulk(matches)
    return [Recalled(turns[turn_id], match.score, match) for turn_id, match in matches.items() if turn_id in turns]
