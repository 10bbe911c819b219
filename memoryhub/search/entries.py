"""Keeps the search entries in step with memories and turns. Callers hold the workspace's lock."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from memoryhub.core.bulk_insert import Columns, columns_of, insert_columns
from memoryhub.core.jobs import enqueue
from memoryhub.core.paging import batched, in_chunks
from memoryhub.models import Conversation, Embedding, Memory, ProposalItem, SearchEntry, Turn, Workspace
from memoryhub.models.base import digest_of, new_id
from memoryhub.models.memories import expired_unused
from memoryhub.models.prepared import prepared
from memoryhub.search.scopes import analysed, terms_of
from memoryhub.vocabulary import JobKind, ProposalStatus, Status, Tier

# Of the memories that it won against, and then of those that they had won against.
LATEST_LOSERS = 3
GENERATIONS = 3


class _Loser(NamedTuple):
    id: UUID
    user_id: str
    words: str


def index_memories(workspace: Workspace, memories: Sequence[Memory]) -> None:
    """Also puts the active ones in the queue to be compared with their neighbours."""
    active = [memory.status == Status.ACTIVE for memory in memories]
    replaced, unused = former_words(memories), expired_unused(memories)
    columns: Columns = {
        **columns_of(memories, ("user_id", "agent_id", "run_id", "tier", "valid_until", "expires_at")),
        "valid_from": [memory.known_start for memory in memories],
        "item_id": [memory.id for memory in memories],
        "terms": [terms_of(memory, *replaced.get(memory.id, ())) for memory in memories],
        "searchable": [memory.is_searchable and memory.id not in unused for memory in memories],
        "demoted": [memory.status == Status.DEMOTED for memory in memories],
        "digest": [digest_of(memory.text) for memory in memories],
        "awaits_comparison": active,
        "awaits_judging": active,
    }
    _replace(workspace.slug, columns)
    if any(active):
        enqueue(JobKind.COMPARE, workspace.slug)


def index_turns(conversation: Conversation, turns: Sequence[Turn]) -> None:
    """For a deleted conversation this leaves wordless entries, which tell other processes to drop the turns."""
    # History that was sent again is found where it was first sent.
    turns = [turn for turn in turns if turn.position >= conversation.repeated_turns]
    shown = [turn if conversation.deleted_at is None and turn.text else None for turn in turns]
    columns: Columns = {
        "item_id": [turn.id for turn in turns],
        "position": [turn.position for turn in turns],
        "searchable": [turn is not None for turn in shown],
        "speaker": [turn.speaker if turn else "" for turn in shown],
        "at": [turn.said_at.replace(tzinfo=UTC) if turn else None for turn in shown],
        "terms": [analysed(turn.passage) if turn else "" for turn in shown],
        "digest": [digest_of(turn.passage) if turn else "" for turn in shown],
    }
    scope = {name: getattr(conversation, name) for name in ("user_id", "agent_id", "run_id")}
    _replace(conversation.workspace_id, columns, tier=Tier.ARCHIVE, conversation_id=conversation.id, **scope)


def rebuild_index(workspace: Workspace) -> None:
    workspace.search_entries.all().delete()
    workspace.unsure_pairs.all().delete()
    for memories in in_chunks(workspace.memories.all()):
        index_memories(workspace, memories)
    for conversations in in_chunks(workspace.conversations.prefetch_related("turns"), size=50):
        for conversation in conversations:
            index_turns(conversation, list(conversation.turns.all()))
    # Vectors outlast a rebuild, which spares embedding again whatever still says the same.
    current = SearchEntry.objects.filter(item_id=OuterRef("item_id"), digest=OuterRef("digest"), workspace=workspace)
    workspace.embeddings.filter(~Exists(current)).delete()
    start_new_epoch(workspace)


def look_again(workspace: Workspace) -> None:
    """Puts every active memory back in the queue to be compared. What the judge has seen is not judged again."""
    active = workspace.search_entries.filter(searchable=True, demoted=False).exclude(tier=Tier.ARCHIVE)
    active.update(awaits_comparison=True, awaits_rejudging=True)
    for kind in (JobKind.COMPARE, JobKind.JUDGE):
        enqueue(kind, workspace.slug)


def start_new_epoch(workspace: Workspace) -> None:
    workspace.index_epoch = new_id()
    workspace.save(update_fields=["index_epoch"])


def _replace(slug: str, columns: Columns, **in_every_row: Any) -> None:
    item_ids, searchable = columns["item_id"], columns["searchable"]
    SearchEntry.objects.filter(item_id__in=item_ids).delete()
    insert_columns(SearchEntry, {**columns, "awaits_embedding": searchable}, workspace_id=slug, **in_every_row)
    hidden = [item_id for item_id, is_searchable in zip(item_ids, searchable, strict=True) if not is_searchable]
    Embedding.objects.filter(item_id__in=hidden).delete()
    if any(searchable):
        enqueue(JobKind.EMBED, slug)


def former_words(memories: Collection[Memory]) -> dict[UUID, list[str]]:
    """The words that each has replaced. A question often uses them, where the correction does not."""
    words = defaultdict(list)
    heirs = {memory.id: {memory} for memory in memories}
    for _generation in range(GENERATIONS):
        earlier: defaultdict[UUID, set[Memory]] = defaultdict(set)
        for winner, loser in _latest_losers(heirs.keys()):
            earlier[loser.id] |= heirs[winner]
            for heir in heirs[winner]:
                # A user's words must not find a memory that others can recall.
                if loser.user_id in ("", heir.user_id):
                    words[heir.id].append(loser.words)
        heirs = earlier
    return words


def heirs_of(memory_ids: Collection[UUID]) -> set[UUID]:
    """The memories that may be found by these ones' words."""
    heirs: set[UUID] = set()
    for _generation in range(GENERATIONS):
        if not memory_ids:
            break
        found = (heir for batch in batched(memory_ids) for heir in _winners_over(losers=batch))
        memory_ids = set(filter(None, found))
        heirs |= memory_ids
    return heirs


@prepared
def _winners_over(*, losers: Collection[UUID]) -> QuerySet[Memory, UUID | None]:
    lost = ProposalItem.objects.filter(memory__in=losers, lost_to__isnull=False).order_by().values_list("lost_to")
    return Memory.objects.filter(pk__in=losers).order_by().values_list("successor_id", flat=True).union(lost, all=True)


def _latest_losers(winners: Collection[UUID]) -> list[tuple[UUID, _Loser]]:
    """Those that a reviewer decided against, and those that were replaced without a proposal."""
    by_winner = defaultdict(list)
    losers: defaultdict[UUID, dict[UUID, _Loser]] = defaultdict(dict)
    for batch in batched(winners):
        for winner, item_id, status in _lost_to(winners=batch):
            if status != Status.DELETED:
                by_winner[winner].append(item_id)
        # Filtering on the status in Python keeps the database on the successor's index.
        for one in _succeeded_by(successors=batch):
            if one["status"] == Status.SUPERSEDED and one["successor_id"]:
                losers[one["successor_id"]][one["id"]] = _Loser(one["id"], one["user_id"], one["text"])
    latest = [item_id for ids in by_winner.values() for item_id in ids[:LATEST_LOSERS]]
    for item in ProposalItem.objects.select_related("version").in_bulk(latest).values():
        if item.lost_to:
            losers[item.lost_to][item.memory_id] = _Loser(item.memory_id, item.version.user_id, item.clause.text)
    return [(winner, one) for winner, its in losers.items() for one in sorted(its.values())[-LATEST_LOSERS:]]


@prepared
def _lost_to(*, winners: Collection[UUID]) -> QuerySet[ProposalItem, Any]:
    lost = ProposalItem.objects.filter(lost_to__in=winners, proposal__status=ProposalStatus.APPLIED)
    return lost.order_by("-id").values_list("lost_to", "id", "memory__status")


@prepared
def _succeeded_by(*, successors: Collection[UUID]) -> QuerySet[Memory, Any]:
    replaced = Memory.objects.filter(successor_id__in=successors).order_by()
    return replaced.values("successor_id", "status", "id", "user_id", "text")
