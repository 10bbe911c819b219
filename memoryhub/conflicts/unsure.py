"""Pairs that the judge was unsure of. Agents read them when they tidy up, and recall is wary of the likelier ones."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from memoryhub.conflicts.grouping import Pair, undecided
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.locks import locked
from memoryhub.models import Memory, ProposalItem, UnsurePair, Workspace
from memoryhub.models.prepared import prepared
from memoryhub.vocabulary import ProposalKind, ProposalStatus

# Confidences: from the first a pair is worth an agent's time, and from the second recall serves both together.
WORTH_READING = 0.05
WORTH_A_WARNING = 0.2


def note_unsure(workspace: Workspace, pairs: Sequence[Pair]) -> None:
    """The caller holds the workspace's lock."""
    unsure = [one for one in pairs if one.confidence >= WORTH_READING and workspace.policy.shows(one.kind, 1.0)]
    rows = []
    for pair in undecided(unsure):
        older, newer = sorted((pair.own, pair.other), key=lambda memory: (memory.holds_from, memory.id))
        is_disputed = pair.is_sure and workspace.policy.shows(pair.kind, pair.confidence)
        if not is_disputed:
            versions = {"older_version": older.version, "newer_version": newer.version}
            conflict = pair.confidence if pair.kind == ProposalKind.CONFLICT else 0.0
            rows.append(UnsurePair(workspace=workspace, older=older, newer=newer, conflict=conflict, **versions))
    UnsurePair.objects.bulk_create(rows, ignore_conflicts=True)


def forget_unsure(memories: Sequence[Memory]) -> None:
    """A person has now ruled on them."""
    UnsurePair.objects.filter(older__in=memories, newer__in=memories).delete()


def drop_outdated_pairs(workspace: Workspace) -> None:
    with locked(workspace):
        workspace.unsure_pairs.exclude(pk__in=workspace.unsure_pairs.current()).delete()


def likely_successors(memory_ids: Collection[UUID]) -> dict[UUID, list[UUID]]:
    successors = defaultdict(list)
    for older, newer in _worth_a_warning(ids=memory_ids):
        successors[older].append(newer)
    return successors


@prepared
def _worth_a_warning(*, ids: Collection[UUID]) -> QuerySet[UnsurePair, tuple[UUID, UUID]]:
    pairs = UnsurePair.objects.current().filter(older__in=ids, conflict__gte=WORTH_A_WARNING)
    return pairs.values_list("older_id", "newer_id")


def next_to_read(actor: Actor, *, user_id: str, after: UUID | None, limit: int) -> list[UnsurePair]:
    """Among what the user's recalls can return, less what is in the inbox. The page up to `after` counts as read."""
    user_id = access.pinned_scope(actor, user_id=user_id)["user_id"]
    memories = access.visible_memories(actor).active().filter(user_id__in=("", user_id))
    both = (Exists(memories.filter(pk=OuterRef(side))) for side in ("older", "newer"))
    pairs = actor.workspace.unsure_pairs.current().filter(*both, is_read=False)
    if actor.pins:
        own = memories.filter(**actor.pins)
        pairs = pairs.filter(Exists(own.filter(pk=OuterRef("older"))) | Exists(own.filter(pk=OuterRef("newer"))))
    in_inbox = ProposalItem.objects.filter(
        memory=OuterRef("older"), proposal__status=ProposalStatus.OPEN, proposal__items__memory=OuterRef("newer")
    )
    pairs = pairs.filter(~Exists(in_inbox)).order_by("pk")
    if after and actor.can_write:
        with locked(actor.workspace):
            UnsurePair.objects.filter(pk__in=pairs.filter(pk__lte=after)[:limit]).update(is_read=True)
    rest = pairs.filter(pk__gt=after) if after else pairs
    return list(rest.select_related("older", "newer")[:limit])
