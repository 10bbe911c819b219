"""Opens and closes proposals, whatever their kind. Callers hold the workspace's lock."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import F
from django.utils import timezone

from memoryhub.actions.indexing import index_memories
from memoryhub.actions.jobs import enqueue
from memoryhub.models import Conversation, Memory, Proposal, ProposalConversation, ProposalItem, Version, Workspace
from memoryhub.queries.paging import batched
from memoryhub.queries.proposals import assignees_of_stale
from memoryhub.queries.usage import recent_recalls
from memoryhub.scoring.urgency import urgency
from memoryhub.screening.suspicion import is_suspect
from memoryhub.vocabulary import JobKind, ProposalKind, ProposalStatus

SCREENED = (ProposalKind.ADMIT, ProposalKind.MERGE)
FOUND_BY_COMPARING = (ProposalKind.MERGE, ProposalKind.CONFLICT)
FOUND_BY_HOUSEKEEPING = (
    ProposalKind.EXPIRE,
    ProposalKind.PRUNE,
    ProposalKind.DEMOTE,
    ProposalKind.PROMOTE,
    ProposalKind.RETENTION,
)


@dataclass(frozen=True)
class Finding:
    """A proposal that is not in the inbox yet."""

    kind: ProposalKind
    rule: str
    memories: Sequence[Memory]
    confidence: float = 1.0
    details: Mapping[str, Any] = field(default_factory=dict)
    odds: float | None = None
    item_fields: Mapping[UUID, Mapping[str, Any]] = field(default_factory=dict)
    """By memory, for its `ProposalItem`."""
    conversations: Sequence[Conversation] = ()
    only_removes: bool = False

    @property
    def is_suspect(self) -> bool:
        """Agreeing would let in, or lend support to, a risky instruction or hidden characters."""
        if self.only_removes or self.kind not in SCREENED:
            return False
        return any(is_suspect(memory.content() | self.details.get("changes", {})) for memory in self.memories)

    @property
    def user_id(self) -> str:
        """The one user that it concerns, if any."""
        return max([*(one.user_id for one in self.memories), *(one.user_id for one in self.conversations)])


def open_cards(workspace: Workspace, findings: Sequence[Finding]) -> list[Proposal]:
    if not findings:
        return []
    versions = current_versions(memory for finding in findings for memory in finding.memories)
    recalls = recent_recalls(versions)
    assignees = assignees_of_stale(versions, [one.id for finding in findings for one in finding.conversations])
    proposals, items, archived = [], [], []
    for finding in findings:
        proposal = Proposal(
            workspace=workspace,
            kind=finding.kind,
            rule=finding.rule,
            confidence=finding.confidence,
            odds=finding.odds,
            details={**finding.details, **({Proposal.SUSPECT: True} if finding.is_suspect else {})},
            user_id=finding.user_id,
            assignee=_inherited_assignee(finding, assignees),
        )
        proposal.urgency = urgency_of(proposal, finding.memories, recalls)
        proposals.append(proposal)
        archived += [ProposalConversation(proposal=proposal, conversation=one) for one in finding.conversations]
        for memory in sorted(finding.memories, key=lambda memory: (memory.observed_at, memory.id)):
            fields = finding.item_fields.get(memory.id, {})
            items.append(ProposalItem(proposal=proposal, memory=memory, version_id=versions[memory.id], **fields))
    Proposal.objects.bulk_create(proposals)
    ProposalItem.objects.bulk_create(items)
    ProposalConversation.objects.bulk_create(archived)
    if any(finding.kind in workspace.policy.autopilot for finding in findings):
        enqueue(JobKind.AUTOPILOT, workspace.slug)
    return proposals


def extend_card(proposal: Proposal, finding: Finding) -> None:
    """Adds the finding's memories to an open card, or updates those that are on it."""
    versions = current_versions(finding.memories)
    for memory in finding.memories:
        fields = {**finding.item_fields[memory.id], "version_id": versions[memory.id]}
        proposal.items.update_or_create(memory=memory, defaults=fields)
    proposal.rule, proposal.confidence, proposal.odds = finding.rule, finding.confidence, finding.odds
    if proposal.snoozed_until == Proposal.UNTIL_IT_CHANGES:
        proposal.snoozed_until = None
    proposal.save(update_fields=["rule", "confidence", "odds", "snoozed_until"])


def _inherited_assignee(finding: Finding, assignees: Mapping[tuple[str, UUID], str]) -> str:
    names = (assignees.get((finding.kind, one.id)) for one in (*finding.memories, *finding.conversations))
    return next(filter(None, names), "")


def urgency_of(proposal: Proposal, memories: Sequence[Memory], recalls: Mapping[UUID, int]) -> int:
    importance = max((memory.importance for memory in memories), default=0.0)
    times = sum(recalls.get(memory.id, 0) for memory in memories)
    kind, confidence = ProposalKind(proposal.kind), proposal.confidence
    return urgency(kind, confidence=confidence, importance=importance, recalls=times, is_suspect=proposal.is_suspect)


def current_versions(memories: Iterable[Memory]) -> dict[UUID, UUID]:
    """The id of each memory's latest version."""
    latest = Version.objects.filter(memory__in=list(memories), number=F("memory__version"))
    return dict(latest.values_list("memory_id", "id"))


def close_cards(proposals: Sequence[Proposal], status: ProposalStatus) -> None:
    now = timezone.now()
    for proposal in proposals:
        proposal.status, proposal.closed_at, proposal.snoozed_until = status, now, None
    closed = Proposal.objects.filter(pk__in=[proposal.pk for proposal in proposals])
    closed.update(status=status, closed_at=now, snoozed_until=None)


def retire_cards(workspace: Workspace, proposals: Iterable[Proposal]) -> None:
    """Marks them stale, and has the workers replace whatever part of them still holds."""
    if proposals := list(proposals):
        close_cards(proposals, ProposalStatus.STALE)
        compare_again(workspace, proposals)
        if any(proposal.kind in FOUND_BY_HOUSEKEEPING for proposal in proposals):
            enqueue(JobKind.HOUSEKEEPING, workspace.slug)


def compare_again(workspace: Workspace, proposals: Iterable[Proposal]) -> None:
    """Of two memories the later indexed looks at the other, so whichever found the pair is indexed last again."""
    compared = [proposal for proposal in proposals if proposal.kind in FOUND_BY_COMPARING]
    items = ProposalItem.objects.filter(proposal__in=compared).values_list("memory_id", "scores")
    in_turn = list(dict.fromkeys(memory_id for memory_id, _scores in sorted(items, key=lambda item: bool(item[1]))))
    for ids in batched(in_turn):
        active = Memory.objects.active().in_bulk(ids)
        index_memories(workspace, [active[one] for one in ids if one in active])
