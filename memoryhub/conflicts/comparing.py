"""Compares new and changed memories by their wording, while there is no judge. It only proposes."""

from collections.abc import Iterator

from memoryhub.conflicts.grouping import Pair, pairs_from, propose_pairs, weighed
from memoryhub.conflicts.neighbours import neighbourhoods_of
from memoryhub.conflicts.wording import compare
from memoryhub.core import engines
from memoryhub.core.jobs import enqueue
from memoryhub.core.locks import locked
from memoryhub.core.model_status import judge_works
from memoryhub.models import Memory, SearchEntry, Workspace
from memoryhub.vocabulary import JobKind, Method

CHUNK = 200


def compare_next(workspace: Workspace, *, ahead_of_judge: bool = False) -> bool:
    """Works through one chunk of the queue, and says whether it did any work."""
    # Waiting for the lock lets a writer who has just joined this job's queue commit first.
    with locked(workspace):
        waiting = workspace.search_entries.filter(awaits_comparison=True).order_by("id")
        entries = dict(waiting.values_list("item_id", "id")[:CHUNK])
    if not entries or (not ahead_of_judge and judge_works()):
        return False
    others: dict[Memory, dict[str, list[Memory]]] = {}
    for near in neighbourhoods_of(workspace, entries, embed=None):
        others.setdefault(near.memory, {}).update(near.others)
    pairs = [pair for memory, its_others in others.items() for pair in _pairs(memory, its_others)]
    with locked(workspace):
        propose_pairs(workspace, weighed(workspace, pairs))
        # A memory that changed meanwhile has a new entry, which stays in the queue.
        SearchEntry.objects.filter(pk__in=entries.values()).update(awaits_comparison=False)
        if engines.chat():
            enqueue(JobKind.JUDGE, workspace.slug)
    return True


def _pairs(memory: Memory, others: dict[str, list[Memory]]) -> Iterator[Pair]:
    for text, copies in others.items():
        if verdict := compare(memory.text, text):
            yield from pairs_from(verdict, Method.WORDING, memory, copies)
