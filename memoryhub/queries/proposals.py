from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.models import Decision, Memory, Proposal, ProposalConversation, ProposalItem
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.queries.paging import Page, first_page, page_of
from memoryhub.vocabulary import ProposalKind, ProposalStatus


def list_proposals(
    actor: Actor, *, status: ProposalStatus, kind: ProposalKind | None, cursor: UUID | None, limit: int
) -> Page[Proposal]:
    """Open ones by risk and use, then oldest first; the rest newest first."""
    proposals = access.visible_proposals(actor).filter(status=status).with_items()
    if kind:
        proposals = proposals.filter(kind=kind)
    if status == ProposalStatus.OPEN:
        return first_page(proposals.most_urgent_first(after=cursor), limit)
    return page_of(proposals, cursor=cursor, limit=limit, newest_first=True)


def open_cards_on(memories: Iterable[Memory]) -> ProposalQuerySet:
    items = ProposalItem.objects.filter(memory__in=list(memories))
    return Proposal.objects.open().filter(pk__in=items.values("proposal_id"))


def open_cards_near(memory: Memory) -> ProposalQuerySet:
    """Those on the memory, on its arcs and on its conversation."""
    fellows = Q(pk=memory.pk)
    if memory.arc:
        fellows |= Q(workspace=memory.workspace_id, arc=memory.arc)
    if memory.conversation_id:
        fellows |= Q(conversation=memory.conversation_id)
    items = ProposalItem.objects.filter(memory__in=Memory.objects.filter(fellows))
    archived = ProposalConversation.objects.filter(conversation__in=memory.traces)
    return Proposal.objects.open().filter(
        Q(pk__in=items.values("proposal_id")) | Q(pk__in=archived.values("proposal_id"))
    )


def assignees_of_stale(memory_ids: Iterable[UUID], conversation_ids: Iterable[UUID]) -> dict[tuple[str, UUID], str]:
    """By kind and by memory or conversation: whom its latest card was assigned to, if that went stale."""
    card = ("proposal__kind", "proposal__status", "proposal__assignee")
    items = ProposalItem.objects.filter(memory__in=list(memory_ids)).values_list("memory_id", *card)
    archived = ProposalConversation.objects.filter(conversation__in=list(conversation_ids))
    return {
        (kind, subject): assignee if status == ProposalStatus.STALE else ""
        for subject, kind, status, assignee in (*items, *archived.values_list("conversation_id", *card))
    }


def standing_decision(proposal: Proposal) -> Decision | None:
    return proposal.decisions.select_related("changeset").filter(changeset__undone_at=None).first()


def replacement_for(actor: Actor, proposal: Proposal) -> Proposal | None:
    """The open card, if there is one yet, that took over from a stale one."""
    successors = open_cards_on(proposal.memories).filter(user_id=proposal.user_id)
    candidates = list(access.visible_proposals(actor).filter(pk__in=successors).with_items())
    return next((one for one in candidates if one.kind == proposal.kind), candidates[0] if candidates else None)
