"""Approves the low-risk proposals that an admin has said need no person. It decides as a reviewer does."""

from contextlib import suppress
from uuid import UUID

from memoryhub import access
from memoryhub.actions.backups import safeguard
from memoryhub.actions.batches import STEP
from memoryhub.actions.decisions import decide
from memoryhub.actions.pacing import locked_with_rests
from memoryhub.actions.proposals.base import APPROVE
from memoryhub.drafts import Choice
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Backup, Workspace
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.queries.autopilot import open_to_autopilot
from memoryhub.queries.inbox import AUTOPILOT
from memoryhub.vocabulary import ProposalKind


def run_autopilot(slug: str) -> None:
    workspace = Workspace.objects.get(slug=slug)
    kinds = workspace.policy.autopilot
    due = [(kind, one) for kind in kinds for one in _due(workspace, kind).order_by("id").values_list("id", flat=True)]
    if len(due) > STEP:
        safeguard(author=access.system_in(workspace, AUTOPILOT), trigger=Backup.Trigger.BEFORE_BULK_CHANGE)
    for kind, proposal_id in due:
        _approve_if_still_due(workspace, kind, proposal_id)


def _approve_if_still_due(workspace: Workspace, kind: ProposalKind, proposal_id: UUID) -> None:
    with locked_with_rests(workspace), suppress(Invalid, Outdated):
        workspace.refresh_from_db(fields=["policy_overrides"])
        if _due(workspace, kind).filter(pk=proposal_id).exists():
            decide(proposal_id, Choice(action=APPROVE), actor=access.system_in(workspace, AUTOPILOT))


def _due(workspace: Workspace, kind: ProposalKind) -> ProposalQuerySet:
    cards, bar = open_to_autopilot(workspace, kind), workspace.policy.autopilot.get(kind)
    return cards.none() if bar is None else cards.filter(confidence__gte=bar)
