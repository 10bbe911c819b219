"""Who can take a card, what they have said about it, and who is looking at it."""

from datetime import timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import Forbidden
from memoryhub.models import Comment, Presence, Proposal, ProposalConversation, ProposalItem, User, Workspace
from memoryhub.queries.paging import Page, page_of
from memoryhub.vocabulary import ProposalStatus, Role

PRESENCE_LASTS = timedelta(seconds=20)


def reviewers_of(workspace: Workspace) -> list[str]:
    members = workspace.memberships.filter(role__in=(Role.REVIEWER, Role.ADMIN))
    users = User.objects.filter(Q(pk__in=members.values("user_id")) | Q(is_superuser=True), is_active=True)
    return list(users.order_by("username").values_list("username", flat=True))


def list_comments(actor: Actor, proposal: Proposal, *, cursor: UUID | None, limit: int) -> Page[Comment]:
    """Newest first, with those on the stale cards that it replaced.

    They stay on those cards, where the erasure of a memory that they may quote will find them.
    """
    if actor.is_agent:
        raise Forbidden(_("Only members can read comments."))
    sharing = (
        ProposalItem.objects.filter(memory__in=proposal.memories)
        if proposal.memories
        else ProposalConversation.objects.filter(conversation__in=proposal.conversations)
    )
    replaced = Q(status=ProposalStatus.STALE, kind=proposal.kind, user_id=proposal.user_id, pk__lt=proposal.pk)
    cards = access.visible_proposals(actor).filter(replaced | Q(pk=proposal.pk), pk__in=sharing.values("proposal_id"))
    return page_of(Comment.objects.filter(proposal__in=cards), cursor=cursor, limit=limit, newest_first=True)


def present_at(actor: Actor, proposal_id: UUID) -> list[Presence]:
    recent = actor.workspace.presences.filter(proposal_id=proposal_id, seen_at__gt=timezone.now() - PRESENCE_LASTS)
    return list(recent.order_by("name"))
