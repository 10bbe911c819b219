"""Looks over a workspace for what has had its time. It proposes, and never changes a memory."""

from itertools import islice

from memoryhub.actions.cards import Finding, open_cards
from memoryhub.actions.locking import locked
from memoryhub.actions.notices import notice_drift
from memoryhub.actions.proposals import HANDLERS, handler_for, retire_groundless
from memoryhub.actions.proposals.housekeeper import Housekeeper
from memoryhub.models import Workspace
from memoryhub.queries.housekeeping import Survey
from memoryhub.queries.paging import in_chunks


def keep_house(workspace: Workspace, *, grace: bool = True) -> None:
    _sweep(workspace)
    survey = Survey(workspace, grace=grace)
    for handler in HANDLERS.values():
        if isinstance(handler, Housekeeper):
            _propose(workspace, handler, list(islice(handler.find(survey), _room(workspace, handler))))
    notice_drift(workspace)


def _sweep(workspace: Workspace) -> None:
    """Retires the cards that time has overtaken. The lock is taken only if there are some."""
    for proposals in in_chunks(workspace.proposals.open().with_items(), size=200):
        if doubtful := [proposal.pk for proposal in proposals if not handler_for(proposal).stands(proposal)]:
            with locked(workspace):
                retire_groundless(workspace, workspace.proposals.open().filter(pk__in=doubtful))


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
