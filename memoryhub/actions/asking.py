"""Opens the cards that a memory's own state calls for. The write path runs this after every change."""

from collections.abc import Sequence

from memoryhub.access import COMMAND_LINE
from memoryhub.actions.admission import Hold, risk_of
from memoryhub.actions.cards import Finding, open_cards
from memoryhub.models import Memory, ProposalItem, Workspace
from memoryhub.queries.lessons import unanswered_doubts
from memoryhub.vocabulary import ActorKind, Kind, ProposalKind, ProposalStatus, Status

OPEN_QUESTION = "open_question"


def ask_about(workspace: Workspace, memories: Sequence[Memory]) -> None:
    """The caller holds the workspace's lock."""
    findings = [finding for memory in memories if (finding := _called_for(workspace, memory))]
    if not findings:
        return
    items = ProposalItem.objects.filter(memory__in=[finding.memories[0] for finding in findings])
    waiting = items.filter(proposal__status=ProposalStatus.OPEN).exclude(proposal__rule__in=(Hold.EDIT, Hold.DELETE))
    dismissed = items.unchanged().filter(proposal__kind=ProposalKind.QUESTION, proposal__status=ProposalStatus.REJECTED)
    asked = set((waiting | dismissed).values_list("memory_id", "proposal__kind"))
    open_cards(workspace, [finding for finding in findings if (finding.memories[0].id, finding.kind) not in asked])


def _called_for(workspace: Workspace, memory: Memory) -> Finding | None:
    if memory.current_status == Status.PENDING:
        return Finding(ProposalKind.ADMIT, _why_held(workspace, memory), [memory])
    if memory.current_status != Status.ACTIVE:
        return None
    if memory.kind == Kind.QUESTION:
        return Finding(ProposalKind.QUESTION, OPEN_QUESTION, [memory])
    if memory.kind == Kind.LESSON and (doubts := unanswered_doubts(memory)):
        return Finding(ProposalKind.CHALLENGE, doubts[0].kind, [memory], details={"by": doubts[0].actor_name})
    return None


def _why_held(workspace: Workspace, memory: Memory) -> Hold:
    if memory.actor_kind == ActorKind.SYSTEM and memory.actor_name != COMMAND_LINE.name:
        return Hold.DRAFTED
    return risk_of(memory.content()) or (Hold.POLICY if workspace.policy.review_everything else Hold.REWRITTEN)
