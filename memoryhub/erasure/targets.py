"""How a ledger's entry names what was erased, and how that is found again in any copy of the data."""

from collections.abc import Sequence

from django.db.models import F, Q
from django.db.models.functions import Left
from django.db.models.lookups import In

from memoryhub.core.paging import batched
from memoryhub.erasure.ledger import Entry, Targets, names_user, user_key
from memoryhub.erasure.reach import Reach, erasable_memories, user_labels, with_kin
from memoryhub.models import Conversation, Imprint, Memory, Signal, Turn, Version, Workspace
from memoryhub.models.memories import CASELESS_KEY


def targets_of(workspace: Workspace, reach: Reach, *, user_id: str) -> Targets:
    records = _memory_keys(workspace, reach.memories) | _archive_keys(workspace, reach)
    return Targets(
        memories=tuple(memory.id for memory in reach.memories),
        conversations=tuple(conversation.id for conversation in reach.conversations),
        turns=tuple(turn.id for turn in reach.turns),
        signals=tuple(signal.id for signal in reach.signals),
        records=tuple(sorted(records - {""})),
        user=user_id and user_key(workspace.slug, user_id),
    )


def reach_of_entry(workspace: Workspace, entry: Entry) -> Reach:
    """What the entry names in the data as it is now. Whatever was stored after it is new, and stays."""
    labels = [label for label in user_labels(workspace) if names_user(entry, label)] if entry.targets.user else []
    signals = Signal.objects.filter(memory__workspace=workspace)
    return Reach(
        memories=with_kin(_memories_named(workspace, entry, labels)),
        conversations=_conversations_named(workspace, entry, labels),
        turns=_turns_named(workspace, entry),
        signals=[signal for ids in batched(entry.targets.signals) for signal in signals.filter(pk__in=ids)],
        labels=labels,
    )


def _memory_keys(workspace: Workspace, memories: Sequence[Memory]) -> set[str]:
    """Of every wording that they ever had, less those of memories that stay."""
    edited = [memory for memory in memories if memory.version > 1]
    earlier = Version.objects.filter(number__lt=F("memory__version")).exclude(text="")
    versions = [version for batch in batched(edited) for version in earlier.filter(memory__in=batch)]
    keys = {*(memory.repeat_key for memory in memories), *(version.key() for version in versions)}
    # A key covers its memory's user, so no other user's memory can have it.
    users = {row.user_id for row in (*memories, *versions)}
    erased = {memory.id for memory in memories}
    holders = workspace.memories.filter(user_id__in=users).values_list("id", "repeat_key")
    staying = {key[:CASELESS_KEY] for holder, key in holders if holder not in erased}
    return {key[:CASELESS_KEY] for key in keys | _keys_before_emptying(memories)} - staying


def _keys_before_emptying(rows: Sequence[Memory] | Sequence[Conversation]) -> set[str]:
    marks = Imprint.objects.filter(import_id=None).values_list("key", flat=True)
    return {key for batch in batched(rows) for key in marks.filter(item_id__in=[row.id for row in batch])}


def _keyed(keys: Sequence[str]) -> Q:
    return Q(In(Left("repeat_key", CASELESS_KEY), keys))


def _archive_keys(workspace: Workspace, reach: Reach) -> set[str]:
    erased = {*reach.conversations, *(turn.conversation for turn in reach.turns)}
    ids, users = {one.id for one in erased}, {one.user_id for one in erased}
    others = set(workspace.conversations.filter(user_id__in=users).exclude(ref="").values_list("id", flat=True)) - ids
    keyed = workspace.conversations.only("workspace_id", "user_id", "ref", "started_at")
    staying = {one.key() for batch in batched(others) for one in keyed.filter(pk__in=batch)}
    keys = ({one.key() for one in reach.conversations} | _keys_before_emptying(reach.conversations)) - staying
    return keys | {turn.key() for turn in reach.turns if turn.conversation.key() not in staying}


def _memories_named(workspace: Workspace, entry: Entry, labels: Sequence[str]) -> set[Memory]:
    earlier = Q(created_at__lte=entry.at)
    conditions = [
        *(Q(pk__in=ids) for ids in batched(entry.targets.memories)),
        *(earlier & _keyed(keys) for keys in batched(entry.targets.records)),
        earlier & Q(user_id__in=labels),
    ]
    return {memory for condition in conditions for memory in erasable_memories(workspace).filter(condition)}


def _conversations_named(workspace: Workspace, entry: Entry, labels: Sequence[str]) -> list[Conversation]:
    ids, records = set(entry.targets.conversations), set(entry.targets.records)

    def is_named(conversation: Conversation) -> bool:
        is_theirs = conversation.user_id in labels
        return conversation.id in ids or (
            conversation.created_at <= entry.at and (is_theirs or conversation.key() in records)
        )

    return list(filter(is_named, workspace.conversations.iterator())) if ids or labels else []


def _turns_named(workspace: Workspace, entry: Entry) -> list[Turn]:
    ids, records = set(entry.targets.turns), set(entry.targets.records)
    if not ids:
        return []
    turns = Turn.objects.filter(conversation__workspace=workspace).select_related("conversation").defer("text")
    candidates = turns.filter(Q(pk__in=ids) | (Q(created_at__lte=entry.at) & ~Q(conversation__ref="")))
    return [turn for turn in candidates.iterator() if turn.id in ids or turn.key() in records]
