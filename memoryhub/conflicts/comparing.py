"""Compares new and changed memories by their wording, while there is no judge. It only proposes."""

from collections.abc import Iterator

from memoryhub.conflicts.grouping import PROPOSED_AT_ONCE, Pair, pairs_from, propose_pairs, weighed
from memoryhub.conflicts.neighbours import neighbourhoods_of
from memoryhub.conflicts.wording import compare
from memoryhub.core import engines
from memoryhub.core.jobs import enqueue
from memoryhub.core.long_jobs import locked_with_rests
from memoryhub.core.model_status import judge_works
from memoryhub.core.paging import batched
from memoryhub.core.queues import Queue
from memoryhub.models import Job, Memory, SearchEntry, Workspace
from memoryhub.vocabulary import JobKind, Method

CHUNK = 200
QUEUE = Queue(JobKind.COMPARE, lambda workspace: workspace.search_entries.filter(awaits_comparison=True))


def compare_next(workspace: Workspace, job: Job | None = None, *, ahead_of_judge: bool = False) -> bool:
    """Works through one batch of the queue, and says whether it did any work."""
    if (not ahead_of_judge and judge_works()) or not (lease := QUEUE.lease(workspace, job, size=CHUNK)):
        return False
    entries = lease.entries
    others: dict[Memory, dict[str, list[Memory]]] = {}
    for near in neighbourhoods_of(workspace, entries, embed=None):
        others.setdefault(near.memory, {}).update(near.others)
    pairs = [pair for memory, its_others in others.items() for pair in _pairs(memory, its_others)]
    if lease.wait_for_turn():
        for few in batched(entries, PROPOSED_AT_ONCE):
            with locked_with_rests(workspace):
                propose_pairs(workspace, weighed(workspace, [pair for pair in pairs if pair.own.id in few]))
                # A memory that changed meanwhile has a new entry, which stays in the queue.
                SearchEntry.objects.filter(pk__in=[entries[one] for one in few]).update(awaits_comparison=False)
                if engines.chat():
                    enqueue(JobKind.JUDGE, workspace.slug)
    lease.end()
    return True


def _pairs(memory: Memory, others: dict[str, list[Memory]]) -> Iterator[Pair]:
    for text, copies in others.items():
        if verdict := compare(memory.text, text):
            yield from pairs_from(verdict, Method.WORDING, memory, copies)
