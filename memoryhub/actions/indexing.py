"""Keeps the search entries in step with memories and turns. Callers hold the workspace's lock."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef

from memoryhub.actions.inserting import Columns, columns_of, insert_columns
from memoryhub.actions.jobs import enqueue
from memoryhub.models import Conversation, Embedding, Memory, SearchEntry, Turn, Workspace
from memoryhub.models.base import digest_of, new_id
from memoryhub.queries.former_words import former_words
from memoryhub.queries.paging import in_chunks
from memoryhub.queries.scopes import analysed, terms_of
from memoryhub.vocabulary import JobKind, Status, Tier


def index_memories(workspace: Workspace, memories: Sequence[Memory]) -> None:
    """Also puts the active ones in line to be compared with their neighbours."""
    active = [memory.status == Status.ACTIVE for memory in memories]
    replaced = former_words(memories)
    columns: Columns = {
        **columns_of(memories, ("user_id", "agent_id", "run_id", "tier", "expires_at")),
        "item_id": [memory.id for memory in memories],
        "terms": [terms_of(memory, *replaced.get(memory.id, ())) for memory in memories],
        "searchable": [memory.status in (Status.ACTIVE, Status.DEMOTED) for memory in memories],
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
    shown = [turn if conversation.deleted_at is None and turn.text else None for turn in turns]
    columns: Columns = {
        "item_id": [turn.id for turn in turns],
        "position": [turn.position for turn in turns],
        "searchable": [turn is not None for turn in shown],
        "speaker": [turn.speaker if turn else "" for turn in shown],
        "at": [turn.at if turn else None for turn in shown],
        "terms": [analysed(turn.passage) if turn else "" for turn in shown],
        "digest": [digest_of(turn.passage) if turn else "" for turn in shown],
    }
    scope = {name: getattr(conversation, name) for name in ("user_id", "agent_id", "run_id")}
    _replace(conversation.workspace_id, columns, tier=Tier.ARCHIVE, conversation_id=conversation.id, **scope)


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
