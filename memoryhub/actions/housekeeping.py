"""Looks over a workspace for what has had its time. It proposes, and never changes a memory."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import Exists, OuterRef

from memoryhub.actions.cards import Finding, open_cards
from memoryhub.actions.locking import locked
from memoryhub.actions.proposals import HANDLERS, handler_for, retire_groundless
from memoryhub.actions.proposals.base import Housekeeper
from memoryhub.models import Memory, ProposalItem, Workspace
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.queries.housekeeping import Survey
from memoryhub.queries.paging import in_chunks
from memoryhub.vocabulary import ProposalStatus


def keep_house(workspace: Workspace, *, grace: bool = True) -> None:
    _sweep(workspace)
    survey = Survey(workspace, grace=grace)
    for handler in HANDLERS.values():
        if isinstance(handler, Housekeeper):
            findings = handler.find(survey, _each(_eligible(workspace, handler)))
            _propose(workspace, handler, list(islice(findings, _room(workspace, handler))))


def _sweep(workspace: Workspace) -> None:
    """Retires the cards that time has overtaken. The lock is taken only if there are some."""
    for proposals in in_chunks(workspace.proposals.open().with_items(), size=200):
        if doubtful := [proposal.pk for proposal in proposals if not handler_for(proposal).stands(proposal)]:
            with locked(workspace):
                retire_groundless(workspace, workspace.proposals.open().filter(pk__in=doubtful))


def _eligible(workspace: Workspace, handler: Housekeeper) -> MemoryQuerySet:
    on_open_card = ProposalItem.objects.filter(proposal__kind=handler.kind, proposal__status=ProposalStatus.OPEN)
    return Memory.objects.active().filter(
        ~Exists(on_open_card.filter(memory=OuterRef("pk"))),
        ~Exists(handler.settled_items().filter(memory=OuterRef("pk"))),
        workspace=workspace,
    )


def _each(memories: MemoryQuerySet) -> Iterator[Memory]:
    for chunk in in_chunks(memories):
        yield from chunk


def _room(workspace: Workspace, handler: Housekeeper) -> int:
    waiting = workspace.proposals.open().filter(kind=handler.kind).count()
    return max(workspace.policy.open_housekeeping_cards - waiting, 0)


def _propose(workspace: Workspace, handler: Housekeeper, findings: list[Finding]) -> None:
    """The search ran without the lock, so a finding counts only if nothing has overtaken it."""
    if not findings:
        return
    with locked(workspace):
        ids = [memory.id for finding in findings for memory in finding.memories]
        versions = dict(_eligible(workspace, handler).filter(pk__in=ids).values_list("id", "version"))
        current = [one for one in findings if all(versions.get(m.id) == m.version for m in one.memories)]
        open_cards(workspace, current[: _room(workspace, handler)])
