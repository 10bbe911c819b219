"""Compares new and changed memories with their neighbours. It proposes, and never changes a memory."""

from collections.abc import Iterator, Sequence

from memoryhub.actions.grouping import Pair, propose_pairs
from memoryhub.actions.locking import locked
from memoryhub.actions.merging import obstacle_to_merging
from memoryhub.detect.pairs import Relation, compare, same_context
from memoryhub.models import Memory, SearchEntry, Workspace
from memoryhub.queries.neighbours import neighbours_of
from memoryhub.vocabulary import Kind, ProposalKind

CHUNK = 200


def compare_next(workspace: Workspace) -> bool:
    """Works through one chunk of the line, and says whether it found any work."""
    # Waiting for the lock lets a writer who has just joined this job's queue commit first.
    with locked(workspace):
        waiting = workspace.search_entries.filter(awaits_comparison=True).order_by("id")
        entries = dict(waiting.values_list("id", "item_id")[:CHUNK])
    if not entries:
        return False
    memories = list(Memory.objects.active().filter(pk__in=entries.values()).order_by("id"))
    pairs = list(_related_pairs(workspace, memories))
    with locked(workspace):
        propose_pairs(workspace, pairs)
        # A memory that changed meanwhile has a new entry, which stays in line.
        SearchEntry.objects.filter(pk__in=entries).update(awaits_comparison=False)
    return True


def _related_pairs(workspace: Workspace, memories: Sequence[Memory]) -> Iterator[Pair]:
    compared = set()
    for memory, neighbours in neighbours_of(workspace, memories):
        for neighbour in neighbours:
            older, newer = sorted((memory, neighbour), key=lambda one: (one.observed_at, one.id))
            if (older.id, newer.id) not in compared:
                compared.add((older.id, newer.id))
                if pair := _judge(older, newer):
                    yield pair


def _judge(older: Memory, newer: Memory) -> Pair | None:
    if not _can_meet(older, newer) or (verdict := compare(older.text, newer.text)) is None:
        return None
    if verdict.relation == Relation.CONFLICT:
        return Pair(ProposalKind.CONFLICT, older, newer, verdict)
    return None if obstacle_to_merging(older, newer) else Pair(ProposalKind.MERGE, older, newer, verdict)


def _can_meet(a: Memory, b: Memory) -> bool:
    """Whether both could be taken as true by one agent, for one user, in one situation."""
    labels = ((a.user_id, b.user_id), (a.agent_id, b.agent_id), (a.run_id, b.run_id))
    if Kind.QUESTION in (a.kind, b.kind) or any(one and other and one != other for one, other in labels):
        return False
    return same_context(a.applies_when, b.applies_when)
