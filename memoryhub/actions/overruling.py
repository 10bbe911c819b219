"""Cards that another method raised stand only if the judge agrees. Callers hold the workspace's lock."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from memoryhub.actions.cards import FOUND_BY_COMPARING, close_cards
from memoryhub.actions.grouping import Pair, confirm_card
from memoryhub.detect.verdicts import Method
from memoryhub.models import Proposal, ProposalItem, SearchEntry
from memoryhub.vocabulary import ProposalKind, ProposalStatus


def overrule(entries: Mapping[UUID, int], methods: Mapping[UUID, Method], pairs: Sequence[Pair]) -> None:
    """Takes the memories that were just judged, with their entries' ids and their judges, and what was found.

    A card of two that is found again stays, with whatever reviewers have done to it. A larger one is built anew.
    """
    found = {(pair.kind, pair.own.id, pair.other.id): pair for pair in sorted(pairs, key=lambda pair: pair.confidence)}
    unchanged = SearchEntry.objects.filter(pk__in=entries.values()).values("item_id")
    items = ProposalItem.objects.filter(
        memory__in=unchanged, proposal__status=ProposalStatus.OPEN, proposal__kind__in=FOUND_BY_COMPARING
    )
    closed: set[Proposal] = set()
    for item in items.exclude(proposal__rule=Method.RETURNED).select_related("proposal"):
        card, memory_id = item.proposal, item.memory_id
        if card in closed or card.rule == methods.get(memory_id):
            continue
        members = SearchEntry.objects.filter(item_id__in=card.items.values("memory_id"))
        others = dict(members.exclude(item_id=memory_id).values_list("item_id", "id")[:2])
        if len(others) != 1:
            closed.add(card)
            members.exclude(pk__in=entries.values()).filter(awaits_rejudging=False).update(awaits_judging=True)
            continue
        ((other_id, other_entry),) = others.items()
        # Of two memories, the one that was indexed later looks at the other.
        if other_entry < entries[memory_id]:
            if pair := found.get((ProposalKind(card.kind), memory_id, other_id)):
                confirm_card(card, pair)
            else:
                closed.add(card)
    close_cards(list(closed), ProposalStatus.STALE)
