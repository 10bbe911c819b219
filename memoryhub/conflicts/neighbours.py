"""The memories that a new or changed one is compared with."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from django.utils import timezone

from memoryhub.conflicts.candidates import SIDE_BY_SIDE, Likeness, heading_of
from memoryhub.conflicts.claims import are_comparable, ids_near, makes_a_claim
from memoryhub.inference.vectors import Embed
from memoryhub.language.clauses import Clause
from memoryhub.models import Memory, Workspace
from memoryhub.search.index import Index
from memoryhub.search.index_cache import current_indexes
from memoryhub.search.ranking import rarity_in, vector_of
from memoryhub.search.scopes import Scope


@dataclass(frozen=True)
class Neighbourhood:
    memory: Memory
    clause: Clause
    others: dict[str, list[Memory]]
    """By their text, newest first: active memories that some recall could return with it."""
    likeness: Likeness


def neighbourhoods_of(workspace: Workspace, entries: Mapping[UUID, int], embed: Embed | None) -> list[Neighbourhood]:
    """For each clause of these memories, given with their search entries' ids, and in that order.

    Each looks only at what was indexed before it. So no pair is met twice, and a batch is read as single writes are.
    """
    by_user = defaultdict(list)
    for memory in Memory.objects.active().filter(pk__in=entries):
        if makes_a_claim(memory):
            by_user[memory.user_id].append(memory)
    found = []
    for user_id, memories in by_user.items():
        scopes = [Scope(""), Scope(user_id or None)]
        likeness = Likeness(_rarity(workspace, scopes), embed)
        with current_indexes(workspace, scopes, with_vectors=bool(embed)) as indexes:
            _lend_vectors(likeness, indexes, memories)
        clauses = [(memory, clause) for memory in memories for clause in likeness.clauses_in(memory.text)]
        # Not under the indexes' locks, for which recalls wait.
        likeness.embed(clause.text for _memory, clause in clauses)
        near = []
        for memory, clause in clauses:
            with current_indexes(workspace, scopes, with_vectors=bool(embed)) as indexes:
                near.append(ids_near(clause, likeness, indexes, before=entries[memory.id], now=timezone.now()))
        loaded = Memory.objects.active().in_bulk({one for ids in near for one in ids})
        claims = {memory.id: memory for memory in loaded.values() if makes_a_claim(memory)}
        with current_indexes(workspace, scopes, catch_up=False) as indexes:
            _lend_vectors(likeness, indexes, list(claims.values()))
        for (memory, clause), ids in zip(clauses, near, strict=True):
            others = defaultdict(list)
            for other in (claims[one] for one in sorted(ids & claims.keys(), reverse=True)):
                if are_comparable(memory, other) and memory.overlaps(other):
                    others[other.text].append(other)
            found.append(Neighbourhood(memory, clause, dict(others), likeness))
    return sorted(found, key=lambda one: entries[one.memory.id])


def texts_beside(near: Neighbourhood) -> set[str]:
    """Those of its neighbours that came in the same write, a few lines from it."""
    memory = near.memory
    together = [one for copies in near.others.values() for one in copies if one.updated_at == memory.updated_at]
    if not together or not heading_of(memory.text):
        return set()
    ids = Memory.objects.filter(workspace=memory.workspace_id).values_list("id", flat=True)
    sides = ids.filter(id__lt=memory.id).order_by("-id"), ids.filter(id__gt=memory.id).order_by("id")
    close = {one for side in sides for one in side[:SIDE_BY_SIDE]}
    return {one.text for one in together if one.id in close}


def _lend_vectors(likeness: Likeness, indexes: Sequence[Index], memories: Sequence[Memory]) -> None:
    for memory in memories:
        if likeness.lacks_vector(memory.text) and (vector := vector_of(indexes, memory.id)) is not None:
            likeness.vectors[memory.text] = vector


def _rarity(workspace: Workspace, scopes: Sequence[Scope]) -> Callable[[str], float]:
    @cache
    def rarity(term: str) -> float:
        with current_indexes(workspace, scopes, catch_up=False) as indexes:
            return rarity_in(indexes)(term)

    return rarity
