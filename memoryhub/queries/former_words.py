"""The words that a memory has replaced. A question often uses them, where the correction does not."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from memoryhub.models import Memory, ProposalItem
from memoryhub.queries.paging import batched
from memoryhub.vocabulary import ProposalStatus

# Of the memories that it won against, and then of those that they had won against.
LATEST_LOSERS = 3
GENERATIONS = 3


def former_words(memories: Collection[Memory]) -> dict[UUID, list[str]]:
    words = defaultdict(list)
    heirs = {memory.id: {memory} for memory in memories}
    for _generation in range(GENERATIONS):
        earlier: defaultdict[UUID, set[Memory]] = defaultdict(set)
        for winner, item in _latest_losers(heirs.keys()):
            earlier[item.memory_id] |= heirs[winner]
            for heir in heirs[winner]:
                # A user's words must not find a memory that others can recall.
                if item.version.user_id in ("", heir.user_id):
                    words[heir.id].append(item.clause.text)
        heirs = earlier
    return words


def heirs_of(memory_ids: Collection[UUID]) -> set[UUID]:
    """The memories that may be found by these ones' words."""
    heirs: set[UUID] = set()
    for _generation in range(GENERATIONS):
        lost = ProposalItem.objects.filter(memory__in=memory_ids, lost_to__isnull=False)
        memory_ids = set(filter(None, lost.values_list("lost_to", flat=True)))
        heirs |= memory_ids
    return heirs


def _latest_losers(winners: Collection[UUID]) -> list[tuple[UUID, ProposalItem]]:
    by_winner = defaultdict(list)
    for batch in batched(winners):
        lost = ProposalItem.objects.filter(lost_to__in=batch, proposal__status=ProposalStatus.APPLIED)
        for winner, item_id in lost.order_by("-id").values_list("lost_to", "id"):
            by_winner[winner].append(item_id)
    latest = [item_id for ids in by_winner.values() for item_id in ids[:LATEST_LOSERS]]
    items = ProposalItem.objects.select_related("version").in_bulk(latest)
    return [(item.lost_to, item) for item in items.values() if item.lost_to]
