from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from django.utils import timezone

from memoryhub.language import query_terms
from memoryhub.models import Memory, Workspace
from memoryhub.queries.indexes import current_indexes
from memoryhub.queries.scopes import Scope
from memoryhub.search.index import Selection, search
from memoryhub.search.ranking import nearest, rarity_in, similarities, vector_of
from memoryhub.vocabulary import Tier

BY_WORDS = 20
BY_MEANING = 10


@dataclass(frozen=True)
class Neighbourhood:
    memory: Memory
    others: list[Memory]
    """Active memories that some recall could return with it."""
    similarity: dict[UUID, float]
    """For those that have a vector."""
    rarity: Callable[[str], float]
    """Of a term, in its scope."""


def neighbourhoods_of(
    workspace: Workspace, memories: Sequence[Memory], *, by_meaning: bool = False
) -> list[Neighbourhood]:
    """By shared rare words and, if asked, by meaning too."""
    by_user = defaultdict(list)
    for memory in memories:
        by_user[memory.user_id].append(memory)
    now, found = timezone.now(), []
    for user_id, its_memories in by_user.items():
        with current_indexes(workspace, [Scope(""), Scope(user_id or None)], with_vectors=by_meaning) as indexes:
            for memory in its_memories:
                selection = Selection(
                    now=now, tiers=(Tier.IDENTITY, Tier.FACT), agent_id=memory.agent_id, run_id=memory.run_id
                )
                hits = search(indexes, query_terms(memory.text), selection, BY_WORDS + 1)
                vector = vector_of(indexes, memory.id) if by_meaning else None
                if vector is not None:
                    hits += nearest(indexes, vector, selection, BY_MEANING + 1)
                ids = list(dict.fromkeys(hit.item_id for hit in hits if hit.item_id != memory.id))
                found.append((memory, ids, {} if vector is None else similarities(indexes, vector, ids)))
    loaded = Memory.objects.active().in_bulk({one for _, ids, _ in found for one in ids})
    rarities = {user_id: _rarity(workspace, user_id) for user_id in by_user}
    return [
        Neighbourhood(memory, [loaded[one] for one in ids if one in loaded], similarity, rarities[memory.user_id])
        for memory, ids, similarity in found
    ]


def _rarity(workspace: Workspace, user_id: str) -> Callable[[str], float]:
    @cache
    def rarity(term: str) -> float:
        with current_indexes(workspace, [Scope(""), Scope(user_id or None)], catch_up=False) as indexes:
            return rarity_in(indexes)(term)

    return rarity
