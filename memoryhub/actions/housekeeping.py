"""Looks over a workspace for what has had its time. It proposes, and never changes a memory."""

from itertools import islice

from memoryhub.actions.cards import Finding, open_cards, urgency_of
from memoryhub.actions.census import take_census
from memoryhub.actions.locking import locked
from memoryhub.actions.notices import notice_bursts, notice_drift
from memoryhub.actions.proposals import HANDLERS, handler_for, retire_groundless
from memoryhub.actions.proposals.housekeeper import Housekeeper
from memoryhub.models import Proposal, Workspace
from memoryhub.queries.housekeeping import Survey
from memoryhub.queries.paging import in_chunks
from memoryhub.queries.usage import recent_recalls


def keep_house(workspace: Workspace, *, grace: bool = True) -> None:
    notice_bursts(workspace)
    _refresh_cards(workspace)
    survey = Survey(workspace, grace=grace)
    for handler in HANDLERS.values():
        if isinstance(handler, Housekeeper):
            findings = (one for one in handler.find(survey) if survey.policy.shows(one.kind, one.confidence))
            _propose(workspace, handler, list(islice(findings, _room(workspace, handler))))
    notice_drift(workspace)
    take_census(workspace)


def _refresh_cards(workspace: Workspace) -> None:
    """Retires the cards that time or the policy has overtaken, and puts the rest in order."""
    for proposals in in_chunks(workspace.proposals.open().select_related("workspace").with_items(), size=200):
        _reorder(proposals)
        if doubtful := [proposal.pk for proposal in proposals if not handler_for(proposal).stands(proposal)]:
            with locked(workspace):
                retire_groundless(workspace, workspace.proposals.open().filter(pk__in=doubtful))


def _reorder(proposals: list[Proposal]) -> None:
    """Use goes on while a card waits."""
    recalls = recent_recalls(memory.id for proposal in proposals for memory in proposal.memories)
    for proposal in proposals:
        if (urgency := urgency_of(proposal, proposal.memories, recalls)) != proposal.urgency:
            Proposal.objects.filter(pk=proposal.pk).update(urgency=urgency)


def _room(workspace: Workspace, handler: Housekeeper) -> int:
    waiting = workspace.proposals.open().filter(kind=handler.kind).count()
    return max(workspace.policy.open_housekeeping_cards - waiting, 0)


def _propose(workspace: Workspace, handler: Housekeeper, findings: list[Finding]) -> None:
    """The search ran without the lock, so a finding counts only if nothing has overtaken it."""
    if not findings:
        return
    with locked(workspace):
        current = [finding for finding in findings if handler.is_current(workspace, finding)]
        open_cards(workspace, current[: _room(workspace, handler)])
