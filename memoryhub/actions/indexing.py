"""Keeps the search entries in step with memories and turns. Callers hold the workspace's lock."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from memoryhub.actions.inserting import insert_all
from memoryhub.actions.jobs import enqueue
from memoryhub.models import Conversation, Embedding, Memory, SearchEntry, Turn, Workspace
from memoryhub.models.base import digest_of, new_id
from memoryhub.queries.indexes import analysed, terms_of
from memoryhub.queries.paging import in_chunks
from memoryhub.vocabulary import JobKind, Status, Tier


def index_memories(workspace: Workspace, memories: Sequence[Memory]) -> None:
    """Also puts the active ones in line to be compared with their neighbours."""
    entries = [
        SearchEntry(
            workspace=workspace,
            item_id=memory.id,
            user_id=memory.user_id,
            agent_id=memory.agent_id,
            run_id=memory.run_id,
            tier=memory.tier,
            terms=terms_of(memory),
            searchable=memory.status in (Status.ACTIVE, Status.DEMOTED),
            demoted=memory.status == Status.DEMOTED,
            expires_at=memory.expires_at,
            digest=digest_of(memory.text),
            awaits_comparison=memory.status == Status.ACTIVE,
            awaits_judging=memory.status == Status.ACTIVE,
        )
        for memory in memories
    ]
    _replace(workspace.slug, entries)
    if any(entry.awaits_comparison for entry in entries):
        enqueue(JobKind.COMPARE, workspace.slug)


def index_turns(conversation: Conversation, turns: Sequence[Turn]) -> None:
    """For a deleted conversation this leaves wordless entries, which tell other processes to drop the turns."""
    entries = []
    for turn in turns:
        entry = SearchEntry(
            workspace_id=conversation.workspace_id,
            item_id=turn.id,
            user_id=conversation.user_id,
            agent_id=conversation.agent_id,
            run_id=conversation.run_id,
            tier=Tier.ARCHIVE,
            searchable=conversation.deleted_at is None and bool(turn.text),
            conversation_id=conversation.id,
            position=turn.position,
        )
        if entry.searchable:
            entry.speaker, entry.at = turn.speaker, turn.at
            entry.terms, entry.digest = analysed(turn.passage), digest_of(turn.passage)
        entries.append(entry)
    _replace(conversation.workspace_id, entries)


def rebuild_index(workspace: Workspace) -> None:
    workspace.search_entries.all().delete()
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
    """Puts every active memory back in line to be compared. What the judge has seen is not judged again."""
    active = workspace.search_entries.filter(searchable=True, demoted=False).exclude(tier=Tier.ARCHIVE)
    active.update(awaits_comparison=True, awaits_judging=True)
    for kind in (JobKind.COMPARE, JobKind.JUDGE):
        enqueue(kind, workspace.slug)


def start_new_epoch(workspace: Workspace) -> None:
    workspace.index_epoch = new_id()
    workspace.save(update_fields=["index_epoch"])


def _replace(slug: str, entries: list[SearchEntry]) -> None:
    for entry in entries:
        entry.awaits_embedding = entry.searchable
    SearchEntry.objects.filter(item_id__in=[entry.item_id for entry in entries]).delete()
    insert_all(entries)
    Embedding.objects.filter(item_id__in=[entry.item_id for entry in entries if not entry.searchable]).delete()
    if any(entry.awaits_embedding for entry in entries):
        enqueue(JobKind.EMBED, slug)
