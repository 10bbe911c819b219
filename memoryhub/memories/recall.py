"""What is relevant to a query. Looking is not use: `usage` counts what agents are given."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice
from uuid import UUID

from django.db.models import Exists, OuterRef, prefetch_related_objects
from django.utils import timezone

from memoryhub.conflicts.unsure import likely_successors
from memoryhub.core import access, engines
from memoryhub.core.access import Actor
from memoryhub.errors import Unavailable
from memoryhub.inference.vectors import Floats
from memoryhub.memories.filtering import Matches, owners_for, readable
from memoryhub.memories.history import index_at, memories_at
from memoryhub.memories.listing import load_disputes
from memoryhub.memories.reranking import reranked, worth_reading
from memoryhub.memories.screening import is_risky
from memoryhub.memories.validity import Period, period_of, successors_of
from memoryhub.memories.vouching import vouched_among
from memoryhub.models import Memory, Turn
from memoryhub.models.memories import expired_in_use, expired_unused
from memoryhub.schemas import RecallQuery
from memoryhub.schemas.conditions import Operator, Term, asks_for_any, named, requirements
from memoryhub.schemas.recall import FilteredQuery
from memoryhub.scoring.evidence import remaining
from memoryhub.search.index import Entry, Index, Selection
from memoryhub.search.index_cache import current_indexes
from memoryhub.search.ranking import Ranked, rank
from memoryhub.search.scopes import Scope, scopes_for, terms_of
from memoryhub.vocabulary import LANGGRAPH_SCHEME, Status, Tier

logger = logging.getLogger(__name__)

# Relevance comes first: trust, importance and recency together can take away no more than this share of it.
TIE_BREAK = 0.2
RECENCY_HALF_LIFE = timedelta(days=180)
# Fetched beyond the limit, so that the tie-break has something to choose from.
SPARE_CANDIDATES = 10
# The share of its score that a memory keeps if it is of another time than the query is most likely about.
OTHER_TIME = 0.5


@dataclass(frozen=True)
class Recalled:
    item: Memory | Turn
    score: float
    match: Ranked | None = None
    """How it matched. None for what is sent whatever the query, such as an identity line."""


def scope_of(actor: Actor, query: RecallQuery, period: Period) -> tuple[str, Selection]:
    """The user whose memories may be seen, and the rest of what narrows the search."""
    scope = access.pinned_scope(actor, user_id=query.user_id, agent_id=query.agent_id)
    return scope["user_id"], Selection(
        now=period.start,
        begun_by=period.end,
        or_lasting_past=period.today,
        tiers=query.tiers,
        agent_id=scope["agent_id"],
        run_id=query.run_id,
        identity_of=scope["agent_id"] or (actor.name if actor.is_agent else ""),
        include_demoted=query.include_demoted,
        among=_under(actor, query.address_prefix, scope["user_id"]) if query.address_prefix else None,
    )


def find_relevant(actor: Actor, query: RecallQuery) -> list[Recalled]:
    period = period_of(query)
    matches = _search(actor, query, period)
    found = _memories(actor, query, period, matches) if set(query.tiers) != {Tier.ARCHIVE} else []
    if Tier.ARCHIVE in query.tiers:
        found += islice(_turns(actor, matches), query.limit)
    best = sorted(found, key=lambda one: one.score, reverse=True)[: query.limit]
    return _cut(_newer_first(best, lambda ids: load_within_scope(actor, query, period, ids)), query.limit, best)


def find_filtered(actor: Actor, query: FilteredQuery, vector: Floats | None) -> list[Recalled]:
    """The filter applies before the ranking, so that what it leaves out takes up no place."""
    allowed = readable(actor, query.condition, with_expired=query.with_expired)

    def load(ids: Iterable[UUID]) -> list[Memory]:
        memories = list(allowed.candidates.filter(pk__in=list(ids)))
        load_disputes(memories, reader=actor, for_user=actor.pinned_user_id or sole_label(query, "user_id"))
        return memories

    matches = _search_among(actor, query, allowed, vector)
    found = [one for one in _scored(load(matches), matches, timezone.now()) if one.score >= query.least_score]
    best = sorted(found, key=lambda one: one.score, reverse=True)[: query.limit]
    return _cut(_newer_first(best, lambda ids: load(allowed.among(ids).ids())), query.limit, best)


def load_memories(actor: Actor, query: RecallQuery, ids: Iterable[UUID]) -> list[Memory]:
    """As the query's user sees them, at the query's moment."""
    if query.as_of:
        loaded = memories_at(access.visible_memories(actor).filter(pk__in=list(ids)), query.as_of)
    else:
        loaded = access.visible_among(actor, list(ids))
    if unused := expired_unused(loaded):
        loaded = [memory for memory in loaded if memory.id not in unused]
    if (actor.pinned_user_id or query.user_id) and not query.address_prefix:
        # LangGraph programs keep users apart by namespace alone, so an item with no user may be anybody's.
        loaded = [memory for memory in loaded if memory.user_id or not memory.address.startswith(LANGGRAPH_SCHEME)]
    # A join would slow every recall, and many find nothing that cites a conversation.
    prefetch_related_objects([memory for memory in loaded if memory.conversation_id], "conversation")
    load_disputes(loaded, reader=actor, for_user=actor.pinned_user_id or query.user_id, as_of=query.as_of)
    return loaded


def load_within_scope(actor: Actor, query: RecallQuery, period: Period, ids: Collection[UUID]) -> list[Memory]:
    """Those of them that the query could have found."""
    if not ids:
        return []
    user_id, selection = scope_of(actor, query, period)
    return [
        memory
        for memory in load_memories(actor, query, ids)
        if period.admits(memory, with_demoted=query.include_demoted)
        and memory.user_id in ("", user_id)
        and selection.admits(memory.tier, memory.agent_id, memory.run_id)
        and memory.address.startswith(query.address_prefix)
    ]


def _newer_first(found: list[Recalled], load: Callable[[Collection[UUID]], list[Memory]]) -> list[Recalled]:
    """Puts before each memory the newer ones that probably replace it, whether or not the query found them."""
    memories = {one.item.id: one.item for one in found if isinstance(one.item, Memory)}
    if not memories:
        return found
    unsure = likely_successors(list(memories))
    rivals = {key: {*one.conflicts_with, *one.doubted_for, *unsure.get(key, ())} for key, one in memories.items()}
    missing = set[UUID]().union(*rivals.values()) - memories.keys()
    known = memories | {one.id: one for one in (load(missing) if missing else ())}
    matches = {one.item.id: one.match for one in found}
    served: dict[UUID, Recalled] = {}
    for one in found:
        for item in (*_newer_than(one.item, known, rivals), one.item):
            served.setdefault(item.id, Recalled(item, one.score, matches.get(item.id)))
    return list(served.values())


def _cut(served: list[Recalled], limit: int, found: list[Recalled]) -> list[Recalled]:
    """The last ones make room for what was brought along, but never a person's word that the query found."""
    if len(served) <= limit:
        return served
    spared = vouched_among(one.item for one in found if isinstance(one.item, Memory))
    kept = spared.union([one.item.id for one in served if one.item.id not in spared][: limit - len(spared)])
    return [one for one in served if one.item.id in kept]


def _newer_than(item: Memory | Turn, known: Mapping[UUID, Memory], rivals: Mapping[UUID, set[UUID]]) -> list[Memory]:
    """Newest first. It also notes them on the memory."""
    if not isinstance(item, Memory):
        return []
    others = (known[one] for one in rivals[item.id] if one in known)
    newer = sorted((one for one in others if age_order(one) > age_order(item)), key=age_order, reverse=True)
    item.may_be_replaced_by = [one.id for one in newer]
    return newer


def age_order(memory: Memory) -> tuple[datetime, UUID]:
    return memory.holds_from, memory.id


def _under(actor: Actor, prefix: str, user_id: str) -> set[UUID]:
    memories = access.visible_memories(actor).under(prefix).filter(user_id__in=("", user_id))
    return set(memories.values_list("pk", flat=True))


def _search(actor: Actor, query: RecallQuery, period: Period) -> dict[UUID, Ranked]:
    user_id, selection = scope_of(actor, query, period)
    corpora = sorted({tier == Tier.ARCHIVE for tier in query.tiers})
    scopes = [scope for archive in corpora for scope in scopes_for(user_id, archive=archive)]
    limit = query.limit + SPARE_CANDIDATES
    # The adapter for queries was trained on chats, and finds a team's shared facts less well than its base.
    vector = embedded(query.query, as_query=bool(user_id) or Tier.ARCHIVE in query.tiers)
    if query.as_of:
        past = [index_at(actor.workspace, scope, query.as_of, with_vectors=vector is not None) for scope in scopes]
        ranked = rank(past, query.query, vector, selection, limit)
    else:
        with current_indexes(actor.workspace, scopes, with_vectors=vector is not None) as indexes:
            ranked = rank(indexes, query.query, vector, selection, limit)
            is_about_a_user = user_id and Tier.ARCHIVE not in query.tiers
            to_read = worth_reading(indexes, query.query, vector, selection, ranked) if is_about_a_user else []
        ranked = reranked(query.query, ranked, to_read)
    return {match.item_id: match for match in ranked}


def _search_among(actor: Actor, query: FilteredQuery, allowed: Matches, vector: Floats | None) -> dict[UUID, Ranked]:
    owners, among = owners_for(actor, query.condition), None
    match requirements(query.condition):
        case [Term("user_id", Operator.IN, users)] if owners:
            # The usual filter, which the choice of indexes meets without reading a row.
            owners &= set(users)
        case _:
            among = set(allowed.ids())
    selection = Selection(
        now=timezone.now(),
        with_expired=query.with_expired,
        tiers=(Tier.IDENTITY, Tier.FACT),
        agent_id=actor.pinned_agent_id,
        identity_of=actor.pinned_agent_id or sole_label(query, "agent_id") or (actor.name if actor.is_agent else ""),
        among=among,
    )
    retired = []
    if query.with_expired:
        expired = allowed.candidates.filter(status=Status.EXPIRED)
        indexed = expired.filter(expired_in_use()).exclude(expires_at=None, valid_until=None)
        retired = [_index_of(expired.exclude(pk__in=indexed))]
    limit = query.limit + SPARE_CANDIDATES
    scopes = [Scope(""), Scope(None)] if owners is None else [Scope(owner) for owner in sorted(owners)]
    with current_indexes(actor.workspace, scopes, with_vectors=vector is not None) as current:
        ranked = rank([*current, *retired], query.query, vector, selection, limit, weak=query.with_weak)
        to_read = worth_reading(current, query.query, vector, selection, ranked) if any(owners or ()) else []
    return {match.item_id: match for match in reranked(query.query, ranked, to_read)}


def sole_label(query: FilteredQuery, label: str) -> str | None:
    """The one value that the filter names: empty if it names none, and None if several."""
    values = named(query.condition, label)
    return None if len(values) > 1 or asks_for_any(query.condition, label) else "".join(values)


def _index_of(memories: Iterable[Memory]) -> Index:
    """For those that have left the indexes. They are found by their keywords alone."""
    return Index(
        Entry(one.id, one.tier, one.agent_id, one.run_id, terms_of(one), searchable=True, expires_at=None)
        for one in memories
    )


def embedded(text: str, *, as_query: bool = False) -> Floats | None:
    """None, and keywords serve, if there is no embedder or it fails."""
    try:
        embed = engines.query_embedder() if as_query else engines.embedder()
        return None if embed is None else embed([text])[0]
    except Unavailable as refusal:
        logger.warning("Recall went by keywords alone: %s", refusal)
        return None


def _memories(actor: Actor, query: RecallQuery, period: Period, matches: dict[UUID, Ranked]) -> list[Recalled]:
    # The database has the last word on status, whatever the index believed.
    loaded = load_memories(actor, query, matches)
    memories = [memory for memory in loaded if period.admits(memory, with_demoted=query.include_demoted)]
    found = _scored(memories, matches, query.as_of or timezone.now())
    if not period.today:
        return found
    successors = successors_of(memories)
    later = set[UUID]().union(*successors.values())
    found += [Recalled(one, 0.0) for one in load_within_scope(actor, query, period, later - matches.keys())]
    # What has taken a memory's place is as good a match as that was.
    scores = {one.item.id: one.score for one in found}
    for one in found:
        for successor in successors.get(one.item.id, set()) & scores.keys():
            scores[successor] = max(scores[successor], one.score)
    for one in found:
        if isinstance(one.item, Memory) and period.comes_second(one.item, is_successor=one.item.id in later):
            scores[one.item.id] *= OTHER_TIME
    return [replace(one, score=scores[one.item.id]) for one in found]


def _scored(memories: Iterable[Memory], matches: dict[UUID, Ranked], now: datetime) -> list[Recalled]:
    memories = sorted(memories, key=age_order, reverse=True)
    scores = {memory.id: matches[memory.id].score * standing_of(memory, now) for memory in memories}
    doubts = {(rival, memory.id) for memory in memories for rival in memory.doubted_for}

    def best_score(memory: Memory) -> float:
        """The sides of a dispute share it, and the stable sort then leaves the newer one first."""
        # By doubting a person's word, an agent's memory does not gain its place.
        sides = (side for side in memory.conflicts_with if (memory.id, side) not in doubts)
        return max(scores.get(side, 0.0) for side in (memory.id, *sides))

    return [Recalled(memory, best_score(memory), matches[memory.id]) for memory in memories]


def standing_of(memory: Memory, now: datetime) -> float:
    """The share of its relevance that a memory keeps."""
    recency = remaining(memory.observed_at, now, RECENCY_HALF_LIFE)
    return 1 - TIE_BREAK * (1 - (2 * memory.trust + 2 * memory.importance + recency) / 5)


def _turns(actor: Actor, matches: dict[UUID, Ranked]) -> Iterator[Recalled]:
    """Best first, and lazily, since each is screened."""
    # Given a join, SQLite would start from the workspace's conversations and read every turn.
    conversation = actor.workspace.conversations.filter(pk=OuterRef("conversation_id"), deleted_at=None)
    turns = Turn.objects.filter(Exists(conversation)).in_bulk(matches)
    for turn_id, match in sorted(matches.items(), key=lambda one: -one[1].score):
        if (turn := turns.get(turn_id)) and not is_risky(actor.workspace, turn.text, turn.speaker, turn.ref):
            yield Recalled(turn, match.score, match)
