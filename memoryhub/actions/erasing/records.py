"""From what an erasure reaches to the ledger's ids and digests, and back."""

from collections.abc import Sequence

from django.db.models import Q

from memoryhub.actions.ledger import user_key
from memoryhub.archive.ledger import Entry, Targets
from memoryhub.models import Conversation, Memory, Signal, Turn, Version, Workspace
from memoryhub.queries.paging import batched
from memoryhub.queries.reach import Reach, with_kin


def targets_of(workspace: Workspace, reach: Reach) -> Targets:
    records = _memory_keys(workspace, reach.memories) | _archive_keys(workspace, reach)
    return Targets(
        memories=tuple(memory.id for memory in reach.memories),
        conversations=tuple(conversation.id for conversation in reach.conversations),
        turns=tuple(turn.id for turn in reach.turns),
        signals=tuple(signal.id for signal in reach.signals),
        records=tuple(sorted(records - {""})),
        user=reach.user_id and user_key(workspace.slug, reach.user_id),
    )


def reach_of_entry(workspace: Workspace, entry: Entry) -> Reach:
    """What the entry names in the data as it is now. Whatever was stored after it is new, and stays."""
    user_id = entry.targets.user and _user_named(workspace, entry.targets.user)
    signals = Signal.objects.filter(memory__workspace=workspace)
    return Reach(
        memories=with_kin(_memories_named(workspace, entry, user_id)),
        conversations=_conversations_named(workspace, entry, user_id),
        turns=_turns_named(workspace, entry),
        signals=[signal for ids in batched(entry.targets.signals) for signal in signals.filter(pk__in=ids)],
        user_id=user_id,
    )


def _memory_keys(workspace: Workspace, memories: Sequence[Memory]) -> set[str]:
    """Of every wording that they ever had, less those of memories that stay."""
    erased = set(memories)
    keys = {version.key() for batch in batched(memories) for version in Version.objects.filter(memory__in=batch)}
    holders = (holder for batch in batched(keys) for holder in workspace.memories.filter(repeat_key__in=batch))
    return keys - {holder.repeat_key for holder in holders if holder not in erased}


def _archive_keys(workspace: Workspace, reach: Reach) -> set[str]:
    erased = {*reach.conversations, *(turn.conversation for turn in reach.turns)}
    namesakes = (workspace.conversations.filter(ref__in=refs) for refs in batched({one.ref for one in erased} - {""}))
    staying = {one.key() for batch in namesakes for one in batch if one not in erased}
    keys = {one.key() for one in reach.conversations} - staying
    return keys | {turn.key() for turn in reach.turns if turn.conversation.key() not in staying}


def _memories_named(workspace: Workspace, entry: Entry, user_id: str) -> set[Memory]:
    earlier = Q(created_at__lte=entry.at)
    conditions = [
        *(Q(pk__in=ids) for ids in batched(entry.targets.memories)),
        *(earlier & Q(repeat_key__in=keys) for keys in batched(entry.targets.records)),
        *([earlier & Q(user_id=user_id)] if user_id else []),
    ]
    return {memory for condition in conditions for memory in workspace.memories.filter(condition, erased_at=None)}


def _conversations_named(workspace: Workspace, entry: Entry, user_id: str) -> list[Conversation]:
    ids, records = set(entry.targets.conversations), set(entry.targets.records)

    def is_named(conversation: Conversation) -> bool:
        is_theirs = bool(user_id) and conversation.user_id == user_id
        return conversation.id in ids or (
            conversation.created_at <= entry.at and (is_theirs or conversation.key() in records)
        )

    return list(filter(is_named, workspace.conversations.iterator())) if ids or user_id else []


def _turns_named(workspace: Workspace, entry: Entry) -> list[Turn]:
    ids, records = set(entry.targets.turns), set(entry.targets.records)
    if not ids:
        return []
    turns = Turn.objects.filter(conversation__workspace=workspace).select_related("conversation").defer("text")
    candidates = turns.filter(Q(pk__in=ids) | (Q(created_at__lte=entry.at) & ~Q(conversation__ref="")))
    return [turn for turn in candidates.iterator() if turn.id in ids or turn.key() in records]


def _user_named(workspace: Workspace, key: str) -> str:
    labels = workspace.memories.values_list("user_id").union(workspace.conversations.values_list("user_id"))
    return next((label for (label,) in labels if user_key(workspace.slug, label) == key), "")
