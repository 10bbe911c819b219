"""Keeps the search entries in step with memories and turns. Callers hold the workspace's lock."""

from collections.abc import Sequence

from memoryhub.actions.jobs import enqueue
from memoryhub.models import Conversation, Memory, SearchEntry, Turn, Workspace
from memoryhub.models.base import new_id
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
            awaits_comparison=memory.status == Status.ACTIVE,
        )
        for memory in memories
    ]
    _replace(entries)
    if any(entry.awaits_comparison for entry in entries):
        enqueue(JobKind.COMPARE, workspace.slug)


def index_turns(conversation: Conversation, turns: Sequence[Turn]) -> None:
    """For a deleted conversation this leaves wordless entries, which tell other processes to drop the turns."""
    searchable = conversation.deleted_at is None
    _replace(
        [
            SearchEntry(
                workspace_id=conversation.workspace_id,
                item_id=turn.id,
                user_id=conversation.user_id,
                agent_id=conversation.agent_id,
                run_id=conversation.run_id,
                tier=Tier.ARCHIVE,
                terms=analysed(turn.speaker, turn.text) if searchable else "",
                searchable=searchable,
            )
            for turn in turns
        ]
    )


def rebuild_index(workspace: Workspace) -> None:
    workspace.search_entries.all().delete()
    for memories in in_chunks(workspace.memories.all()):
        index_memories(workspace, memories)
    for conversations in in_chunks(workspace.conversations.prefetch_related("turns"), size=50):
        for conversation in conversations:
            index_turns(conversation, list(conversation.turns.all()))
    start_new_epoch(workspace)


def start_new_epoch(workspace: Workspace) -> None:
    workspace.index_epoch = new_id()
    workspace.save(update_fields=["index_epoch"])


def _replace(entries: list[SearchEntry]) -> None:
    SearchEntry.objects.filter(item_id__in=[entry.item_id for entry in entries]).delete()
    SearchEntry.objects.bulk_create(entries)
