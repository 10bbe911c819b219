"""Conflicts and merges that an agent or a person has noticed. A reviewer still decides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memoryhub.conflicts.grouping import obstacle_to_merging
from memoryhub.core import access, audit
from memoryhub.core.access import Actor, Author
from memoryhub.core.locks import locked
from memoryhub.errors import Forbidden, Invalid, Outdated
from memoryhub.language import wording
from memoryhub.memories.admission import require_room
from memoryhub.memories.screening import WITHHELD, is_risky, read_ahead, screen
from memoryhub.memories.vouching import vouched_among
from memoryhub.models import Memory, Proposal, ProposalItem, Workspace
from memoryhub.proposals import KINDS, Finding, close_proposals, open_proposals
from memoryhub.schemas import ProposalDraft
from memoryhub.schemas.policy import DISPUTED_FROM
from memoryhub.vocabulary import ActorKind, Event, Method, ProposalKind, ProposalStatus, Status


@dataclass(frozen=True)
class Reported:
    proposal: Proposal
    created: bool


def propose(draft: ProposalDraft, *, actor: Actor) -> Reported:
    """Gives the open proposal instead, if one already says as much."""
    access.require_writer(actor)
    kind = ProposalKind(draft.kind)
    # Other agents read the reason, and nobody reviews it first.
    reason = WITHHELD if actor.is_agent and is_risky(actor.workspace, draft.reason) else draft.reason
    read_ahead([draft], actor=actor)
    with locked(actor.workspace):
        memories = [access.get_memory(actor, memory_id) for memory_id in draft.memory_ids]
        _check(actor, kind, memories)
        screen({"reason": draft.reason}, actor=actor, about=draft.memory_ids)
        if actor.is_agent and is_settled(kind, memories):
            raise Outdated(_("A reviewer has already decided about these memories."))
        reported = report(finding_by(actor, kind, Method.PROPOSED, memories, reason=reason), actor=actor)
        return Reported(access.get_proposal(actor, reported.proposal.id), reported.created)


def finding_by(
    author: Author, kind: ProposalKind, rule: Method, memories: Sequence[Memory], *, reason: str = ""
) -> Finding:
    """It is about their whole texts."""
    # An agent's doubt about a person's word moves no score.
    undisputed = vouched_among(memories) if author.is_agent and kind == ProposalKind.CONFLICT else ()

    def peers_of(memory: Memory) -> list[str]:
        others = (one for one in memories if one != memory and memory.id not in undisputed)
        return [
            str(one.id) for one in others if kind == ProposalKind.MERGE or wording(one.text) != wording(memory.text)
        ]

    details = {"by": author.name, "by_kind": author.kind, "reason": reason}
    fields = {one.id: {"span": [0, len(one.text)], "peers": peers_of(one)} for one in memories}
    return Finding(kind, rule, memories, details=details, item_fields=fields)


def report(finding: Finding, *, actor: Actor) -> Reported:
    """The caller holds the workspace's lock. It takes the place of a proposal that the judge was unsure of."""
    waiting = ProposalItem.objects.filter(proposal__kind=finding.kind, proposal__status=ProposalStatus.OPEN)
    for known in access.visible_proposals(actor).filter(pk__in=_holding_all(waiting, finding.memories)):
        if known.confidence >= DISPUTED_FROM:
            if actor.kind == ActorKind.MEMBER and known.details.get("by_kind") != ActorKind.MEMBER:
                known.details[Proposal.SECONDED] = True
                known.save(update_fields=["details"])
            return Reported(known, created=False)
        if known.items.count() == len(finding.memories):
            close_proposals([known], ProposalStatus.STALE)
    (proposal,) = open_proposals(actor.workspace, [finding])
    require_room(actor, {finding.kind})
    audit.record(actor, Event.PROPOSAL_MADE, workspace=actor.workspace, ids=[proposal.id])
    return Reported(proposal, created=True)


def renew(workspace: Workspace, retired: Iterable[Proposal]) -> None:
    """Opens again those that were raised by hand and still make sense, since no worker would find them.

    Each gets a new id, so that a decision about the earlier words is still refused.
    """
    findings = []
    for proposal in retired:
        if not proposal.is_raised_by_hand:
            continue
        kind, memories = ProposalKind(proposal.kind), list(Memory.objects.filter(proposal_items__proposal=proposal))
        if not _obstacle(kind, memories):
            author = Author(kind=ActorKind(proposal.details.get("by_kind", ActorKind.MEMBER)), name="")
            details = {name: value for name, value in proposal.details.items() if name != Proposal.SUSPECT}
            findings.append(replace(finding_by(author, kind, Method(proposal.rule), memories), details=details))
    open_proposals(workspace, findings)


def is_settled(kind: ProposalKind, memories: Sequence[Memory]) -> bool:
    return bool(_holding_all(KINDS[kind].settled_items(), memories))


def _holding_all(items: QuerySet[ProposalItem], memories: Sequence[Memory]) -> set[UUID]:
    proposals = (set(items.filter(memory=memory).values_list("proposal_id", flat=True)) for memory in memories)
    return set[UUID].intersection(*proposals)


def _check(actor: Actor, kind: ProposalKind, memories: Sequence[Memory]) -> None:
    if not any(access.is_own(actor, memory) for memory in memories):
        raise Forbidden(_("A pinned token can propose only about a memory of its own."))
    if obstacle := _obstacle(kind, memories):
        raise Invalid(obstacle)


def _obstacle(kind: ProposalKind, memories: Sequence[Memory]) -> str | None:
    is_conflict = kind == ProposalKind.CONFLICT
    if not all(one.is_standing if is_conflict else one.current_status == Status.ACTIVE for one in memories):
        return _("memory_ids: Only active memories can be proposed.")
    if len({memory.user_id for memory in memories} - {""}) > 1:
        return _("memory_ids: These memories belong to different users.")
    if not is_conflict:
        return next(filter(None, (obstacle_to_merging(memories[0], other) for other in memories[1:])), None)
    if len({wording(memory.text) for memory in memories}) < 2:
        return _("memory_ids: These memories have the same words, so they cannot conflict.")
    return None
