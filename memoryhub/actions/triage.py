"""What reviewers do with a card short of deciding it. None of it changes a memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from django.db import OperationalError
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.locking import locked
from memoryhub.actions.screening import screen
from memoryhub.drafts.inbox import Assignment, CommentDraft, Snooze
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Comment, Presence, Proposal
from memoryhub.models.base import Scoped
from memoryhub.queries.beacons import PAUSE
from memoryhub.queries.triage import PRESENCE_LASTS, present_at, reviewers_of
from memoryhub.vocabulary import Event, ProposalStatus


def assign(proposal_id: UUID, assignment: Assignment, *, actor: Actor) -> Proposal:
    with _handling(proposal_id, Event.PROPOSAL_ASSIGNED, actor) as proposal:
        _require_open(proposal)
        if assignment.assignee and assignment.assignee not in reviewers_of(actor.workspace):
            raise Invalid(_("assignee: No reviewer or admin of this workspace has that name."))
        proposal.assignee = assignment.assignee
        proposal.save(update_fields=["assignee"])
    return proposal


def snooze(proposal_id: UUID, wish: Snooze, *, actor: Actor) -> Proposal:
    """A change ends any snooze, since it replaces the card."""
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
    with _handling(proposal_id, Event.PROPOSAL_COMMENTED, actor) as proposal:
        if proposal.has_erasure:
            # It might quote the erased words, and nothing would come back for it.
            raise Outdated(_("A memory on this card has been erased, so it takes no more comments."))
        screen(draft, actor=actor, about=[proposal.id])
        return proposal.comments.create(text=draft.text, **actor.stamp())


def look_at(proposal_id: UUID, *, actor: Actor) -> list[str]:
    """Notes that a reviewer has the card in front of them, and names the others who do.

    It is only a hint: it takes no lock, leaves no audit entry, and is dropped when the database has better to do.
    """
    now, present = timezone.now(), present_at(actor, proposal_id)
    is_noted = any(one.name == actor.name and one.seen_at > now - PRESENCE_LASTS / 2 for one in present)
    if actor.can_review and not is_noted and not PAUSE.is_lit():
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
