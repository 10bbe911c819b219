"""Assigning, snoozing and commenting on a proposal. None of it changes a memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import UUID

from django.db import OperationalError
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.core import access, audit
from memoryhub.core.access import Actor
from memoryhub.core.locks import locked
from memoryhub.core.paging import Page, page_of
from memoryhub.core.process_flags import PAUSE
from memoryhub.errors import Forbidden, Invalid, Outdated
from memoryhub.memories.screening import read_ahead, screen
from memoryhub.models import (
    Comment,
    Membership,
    Presence,
    Proposal,
    ProposalConversation,
    ProposalItem,
    User,
    Workspace,
)
from memoryhub.models.base import Scoped
from memoryhub.models.prepared import prepared
from memoryhub.schemas.review import Assignment, CommentDraft, Snooze
from memoryhub.vocabulary import Event, ProposalStatus, Role

PRESENCE_LASTS = timedelta(seconds=20)


def assign(proposal_id: UUID, assignment: Assignment, *, actor: Actor) -> Proposal:
    with _handling(proposal_id, Event.PROPOSAL_ASSIGNED, actor) as proposal:
        _require_open(proposal)
        if assignment.assignee and assignment.assignee not in reviewers_of(actor.workspace):
            raise Invalid(_("assignee: No reviewer or admin of this workspace has that name."))
        proposal.assignee = assignment.assignee
        proposal.save(update_fields=["assignee"])
    return proposal


def snooze(proposal_id: UUID, wish: Snooze, *, actor: Actor) -> Proposal:
    """A change ends any snooze, since it replaces the proposal."""
    with _handling(proposal_id, Event.PROPOSAL_SNOOZED, actor) as proposal:
        _require_open(proposal)
        proposal.snoozed_until = wish.until or Proposal.UNTIL_IT_CHANGES
        proposal.save(update_fields=["snoozed_until"])
    return proposal


def wake(proposal_id: UUID, *, actor: Actor) -> Proposal:
    with _handling(proposal_id, Event.PROPOSAL_SNOOZED, actor) as proposal:
        _require_open(proposal)
        proposal.snoozed_until = None
        proposal.save(update_fields=["snoozed_until"])
    return proposal


def add_comment(proposal_id: UUID, draft: CommentDraft, *, actor: Actor) -> Comment:
    read_ahead([draft], actor=actor)
    with _handling(proposal_id, Event.PROPOSAL_COMMENTED, actor) as proposal:
        if proposal.has_erasure:
            # It might quote the erased words, and nothing would come back for it.
            raise Outdated(_("A memory on this card has been erased, so it takes no more comments."))
        screen(draft, actor=actor, about=[proposal.id])
        return proposal.comments.create(text=draft.text, **actor.stamp())


def look_at(proposal_id: UUID, *, actor: Actor) -> list[str]:
    """Notes that a reviewer has the proposal in front of them, and names the others who do.

    It is only a hint: it takes no lock, leaves no audit entry, and is dropped when the database has better to do.
    """
    now, present = timezone.now(), present_at(actor, proposal_id)
    is_noted = any(one.name == actor.name and one.seen_at > now - PRESENCE_LASTS / 2 for one in present)
    if actor.can_review and not is_noted and not PAUSE.is_raised():
        presence = Presence(workspace=actor.workspace, name=actor.name, proposal_id=proposal_id, seen_at=now)
        with suppress(OperationalError):
            Presence.objects.bulk_create(
                [presence],
                update_conflicts=True,
                unique_fields=["workspace", "name"],
                update_fields=["proposal_id", "seen_at"],
            )
    return [one.name for one in present if one.name != actor.name]


@contextmanager
def _handling(proposal_id: UUID, event: Event, actor: Actor) -> Iterator[Proposal]:
    access.require_reviewer(actor)
    with locked(actor.workspace):
        proposal = access.get_proposal(actor, proposal_id)
        subjects: list[Scoped] = [*proposal.memories, *proposal.conversations]
        for subject in subjects:
            access.require_own(actor, subject)
        yield proposal
        audit.record(actor, event, workspace=actor.workspace, ids=[proposal.id])


def _require_open(proposal: Proposal) -> None:
    if proposal.status != ProposalStatus.OPEN:
        raise Outdated(_("This proposal is no longer waiting."))


def reviewers_of(workspace: Workspace) -> list[str]:
    return _reviewers(slug=workspace.slug)


@prepared
def _reviewers(*, slug: str) -> QuerySet[User, str]:
    members = Membership.objects.filter(workspace=slug, role__in=(Role.REVIEWER, Role.ADMIN))
    users = User.objects.filter(Q(pk__in=members.values("user_id")) | Q(is_superuser=True), is_active=True)
    return users.order_by("username").values_list("username", flat=True)


def list_comments(actor: Actor, proposal: Proposal, *, cursor: UUID | None, limit: int) -> Page[Comment]:
    """Newest first, with those on the stale proposals that it replaced.

    They stay on those proposals, where the erasure of a memory that they may quote will find them.
    """
    if actor.is_agent:
        raise Forbidden(_("Only members can read comments."))
    if proposal.memories and not _first_comment_near(proposal_id=proposal.id):
        return Page([], None)
    sharing = (
        ProposalItem.objects.filter(memory__in=proposal.memories)
        if proposal.memories
        else ProposalConversation.objects.filter(conversation__in=proposal.conversations)
    )
    replaced = Q(status=ProposalStatus.STALE, kind=proposal.kind, user_id=proposal.user_id, pk__lt=proposal.pk)
    proposals = access.visible_proposals(actor).filter(
        replaced | Q(pk=proposal.pk), pk__in=sharing.values("proposal_id")
    )
    return page_of(Comment.objects.filter(proposal__in=proposals), cursor=cursor, limit=limit, newest_first=True)


@prepared
def _first_comment_near(*, proposal_id: UUID) -> QuerySet[Comment, UUID]:
    """On any proposal that shares a memory with this one. Most have none, and this is the cheap way to know."""
    memories = ProposalItem.objects.filter(proposal=proposal_id).values("memory_id")
    sharing = ProposalItem.objects.filter(memory__in=memories).values("proposal_id")
    return Comment.objects.filter(proposal__in=sharing).order_by().values_list("pk", flat=True)[:1]


def present_at(actor: Actor, proposal_id: UUID) -> list[Presence]:
    recent = actor.workspace.presences.filter(proposal_id=proposal_id, seen_at__gt=timezone.now() - PRESENCE_LASTS)
    return list(recent.order_by("name"))
