"""Opens the proposals that a memory's own state calls for. The write path runs this after every change."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Max, QuerySet

from memoryhub.core.access import Actor
from memoryhub.memories.admission import Hold, has_room_to_ask, require_room, risk_of
from memoryhub.models import Decision, Memory, ProposalItem, Signal, Workspace
from memoryhub.models.prepared import prepared
from memoryhub.proposals import Finding, open_proposals
from memoryhub.vocabulary import COUNTER_SIGNALS, Kind, ProposalKind, ProposalStatus, Status

OPEN_QUESTION = "open_question"


def propose_for(actor: Actor, memories: Sequence[Memory]) -> None:
    """The caller holds the workspace's lock."""
    workspace, doubted = actor.workspace, doubted_among(memories)
    findings = [one for memory in memories if (one := _called_for(workspace, memory, is_doubted=memory.id in doubted))]
    if not findings:
        return
    items = ProposalItem.objects.filter(memory__in=[finding.memories[0] for finding in findings])
    waiting = items.filter(proposal__status=ProposalStatus.OPEN).exclude(proposal__rule__in=(Hold.EDIT, Hold.DELETE))
    dismissed = items.unchanged().filter(proposal__kind=ProposalKind.QUESTION, proposal__status=ProposalStatus.REJECTED)
    asked = set((waiting | dismissed).values_list("memory_id", "proposal__kind"))
    new = [finding for finding in findings if (finding.memories[0].id, finding.kind) not in asked]
    if any(map(_can_wait, new)) and not has_room_to_ask(actor):
        new = [finding for finding in new if not _can_wait(finding)]
    open_proposals(workspace, new)
    require_room(actor, {finding.kind for finding in new})


def _can_wait(finding: Finding) -> bool:
    """A doubt about an ordinary fact counts without its proposal, so an agent that has too many is not refused."""
    is_challenge = finding.kind == ProposalKind.CHALLENGE
    return is_challenge and not finding.details["held"] and finding.memories[0].kind != Kind.LESSON


def _called_for(workspace: Workspace, memory: Memory, *, is_doubted: bool) -> Finding | None:
    if memory.current_status == Status.PENDING:
        return Finding(ProposalKind.ADMIT, _why_held(workspace, memory), [memory], details=_still_replaces(memory))
    if memory.current_status != Status.ACTIVE:
        return None
    if memory.kind == Kind.QUESTION:
        return Finding(ProposalKind.QUESTION, OPEN_QUESTION, [memory])
    if is_doubted and (doubts := unanswered_doubts(memory)):
        details = {"by": doubts[0].actor_name, "by_kind": doubts[0].actor_kind, "held": any(one.held for one in doubts)}
        return Finding(ProposalKind.CHALLENGE, doubts[0].kind, [memory], details=details)
    return None


def _still_replaces(memory: Memory) -> dict[str, list[str]]:
    """A held write's `replaces` waits on its proposal, which an edit outdates."""
    if memory.version == 1:
        return {}
    earlier = memory.proposal_items.filter(proposal__kind=ProposalKind.ADMIT, proposal__status=ProposalStatus.STALE)
    ids = {
        one for details in earlier.values_list("proposal__details", flat=True) for one in details.get("replaces", ())
    }
    return {"replaces": sorted(ids)} if ids else {}


def _why_held(workspace: Workspace, memory: Memory) -> Hold:
    if risk := risk_of(memory):
        return risk
    if workspace.policy.review_everything:
        return Hold.POLICY
    return Hold.DRAFTED if memory.version == 1 and memory.conversation_id else Hold.REWRITTEN


def doubted_among(memories: Sequence[Memory]) -> set[UUID]:
    """Those that may have a doubt to answer."""
    return set(_doubted(ids=[memory.id for memory in memories]))


@prepared
def _doubted(*, ids: list[UUID]) -> QuerySet[Signal, UUID]:
    return Signal.objects.filter(memory__in=ids, kind__in=COUNTER_SIGNALS).values_list("memory_id", flat=True)


def doubts_about(memory: Memory) -> list[Signal]:
    """The signals against what it says now, oldest first."""
    return list(memory.signals.standing().filter(kind__in=COUNTER_SIGNALS, claim=memory.claim()).order_by("id"))


def unanswered_doubts(memory: Memory) -> list[Signal]:
    """Those that came after the last challenge was decided, and tell of something new."""
    doubts = doubts_about(memory)
    if not doubts:
        return []
    decisions = Decision.objects.filter(
        proposal__kind=ProposalKind.CHALLENGE, proposal__items__memory=memory, changeset__undone_at=None
    )
    decided_at = decisions.aggregate(last=Max("created_at"))["last"]
    answered = {doubt for doubt in doubts if decided_at and doubt.created_at <= decided_at}
    known_cases = {(doubt.source_ref, doubt.note) for doubt in answered} - {("", "")}
    return [doubt for doubt in doubts if doubt not in answered and (doubt.source_ref, doubt.note) not in known_cases]
