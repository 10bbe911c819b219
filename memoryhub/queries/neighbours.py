from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from memoryhub.language import query_terms
from memoryhub.models import Memory, Workspace
from memoryhub.queries.indexes import Scope, current_indexes
from memoryhub.search.index import Selection, search
from memoryhub.vocabulary import Tier

NEIGHBOURS = 20


def neighbours_of(workspace: Workspace, memories: Sequence[Memory]) -> list[tuple[Memory, list[Memory]]]:
    """For each memory, the active ones that share its rarest words and that some recall could return with it."""
    by_user = defaultdict(list)
    for memory in memories:
        by_user[memory.user_id].append(memory)
    selection = Selection(now=timezone.now(), tiers=(Tier.IDENTITY, Tier.FACT))
    found: dict[Memory, list[UUID]] = {}
    for user_id, its_memories in by_user.items():
        with current_indexes(workspace, [Scope(""), Scope(user_id or None)]) as indexes:
            for memory in its_memories:
                hits = search(indexes, query_terms(memory.text), selection, NEIGHBOURS + 1)
                found[memory] = [hit.item_id for hit in hits if hit.item_id != memory.id]
    loaded = Memory.objects.active().in_bulk({one for ids in found.values() for one in ids})
    return [(memory, [loaded[one] for one in ids if one in loaded]) for memory, ids in found.items()]
