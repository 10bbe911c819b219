"""Opens, closes and lists proposals, whatever their kind. Whoever changes one holds the workspace's lock."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar
from uuid import UUID

from django.db.models import F, Prefetch, Q, QuerySet, prefetch_related_objects
from django.utils import timezone

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.jobs import enqueue
from memoryhub.core.paging import Page, batched, first_page, page_of
from memoryhub.models import (
    Conversation,
    Decision,
    Memory,
    Proposal,
    ProposalConversation,
    ProposalItem,
    Version,
    Workspace,
)
from memoryhub.models.prepared import prepared
from memoryhub.models.proposals import ProposalQuerySet
from memoryhub.models.signals import recent_recalls
from memoryhub.search.entries import index_memories
from memoryhub.vocabulary import JobKind, ProposalKind, ProposalStatus, Status

APPROVE, REJECT = "approve", "reject"
BRIEF_FIELDS = (
    "proposal_id",
    "span",
    "version__number",
    "version__text",
    "memory__user_id",
    "memory__agent_id",
    "memory__run_id",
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

    @property
    def user_id(self) -> str:
        """The one user that it concerns, if any. Only a request for removal can concern several."""
        users = {*(one.user_id for one in self.memories), *(one.user_id for one in self.conversations)} - {""}
        return users.pop() if len(users) == 1 else ""


class KindRules:
    """What the write path and the workers must know of a kind of proposal. Each kind is a module in `review.kinds`."""

    kind: ClassVar[ProposalKind]
    risk: ClassVar[int] = 1
    """The harm that one does while it waits: from 1 for clutter to 8 for what misleads agents now."""
    found_by: ClassVar[JobKind | None] = None
    """None if somebody asks for it."""
    final_actions: ClassVar[tuple[str, ...]] = (REJECT,)
    """After one of these, the same finding does not return while the memories say the same."""
    is_clean_up: ClassVar[bool] = False
    is_request: ClassVar[bool] = False
    """Several can wait on one memory."""
    sheds_changed_items: ClassVar[bool] = False
    """A change takes that item off the proposal, which otherwise goes stale."""
    rejecting_vouches: ClassVar[bool] = True
    """False if a rejection only calls the proposal wrong, and says nothing for its memories."""
    approved_in_bulk: ClassVar[bool] = True
    described_in_brief: ClassVar[bool] = False
    """Its reason, outcome and actions read no more of an item than `BRIEF_FIELDS`."""

    def warnings(self, finding: Finding) -> dict[str, Any]:
        """Added to the details, if agreeing would let in or support something suspect."""
        return {}

    def stands(self, proposal: Proposal) -> bool:
        unchanged = all(item.version.number == item.memory.version for item in proposal.items.all())
        is_wanted = proposal.is_raised_by_hand or proposal.workspace.policy.shows(self.kind, proposal.confidence)
        return unchanged and is_wanted and self.has_grounds(proposal)

    def has_grounds(self, proposal: Proposal) -> bool:
        """Time and signals can take the grounds away without making a version."""
        return all(memory.current_status == Status.ACTIVE for memory in proposal.memories)

    def urgency(self, proposal: Proposal, memories: Sequence[Memory], recalls: Mapping[UUID, int]) -> int:
        """In coarse steps, so that proposals which are much alike stay in the order in which they came."""
        importance = max((memory.importance for memory in memories), default=0.0)
        use = math.log10(1 + 9 * sum(recalls.get(memory.id, 0) for memory in memories))
        return self.risk_of(proposal) + (proposal.confidence >= 0.75) + int(3 * importance) + min(int(use), 4)

    def risk_of(self, proposal: Proposal) -> int:
        return self.risk

    def settled_items(self) -> QuerySet[ProposalItem]:
        return ProposalItem.objects.unchanged().filter(
            proposal__kind=self.kind,
            proposal__decisions__action__in=self.final_actions,
            proposal__decisions__changeset__undone_at=None,
        )


KINDS: dict[str, KindRules] = {}
"""Filled by `review.kinds` when the app loads, since deciding lies above the write path."""


def kinds_with(**traits: object) -> list[str]:
    return [kind for kind, rules in KINDS.items() if all(getattr(rules, name) == traits[name] for name in traits)]


def open_proposals(workspace: Workspace, findings: Sequence[Finding]) -> list[Proposal]:
    if not findings:
        return []
    memory_ids = {memory.id for finding in findings for memory in finding.memories}
    recalls = recent_recalls(memory_ids)
    assignees = _assignees_of_stale(memory_ids, [one.id for finding in findings for one in finding.conversations])
    proposals = []
    for finding in findings:
        proposal = Proposal(
            workspace=workspace,
            kind=finding.kind,
            rule=finding.rule,
            confidence=finding.confidence,
            odds=finding.odds,
            details={**finding.details, **KINDS[finding.kind].warnings(finding)},
            user_id=finding.user_id,
            assignee=_inherited_assignee(finding, assignees),
        )
        proposal.urgency = KINDS[finding.kind].urgency(proposal, finding.memories, recalls)
        proposals.append(proposal)
    Proposal.objects.bulk_create(proposals)
    _create_items(list(zip(proposals, findings, strict=True)))
    if any(finding.kind in workspace.policy.autopilot for finding in findings):
        enqueue(JobKind.AUTOPILOT, workspace.slug)
    return proposals


def extend_proposal(proposal: Proposal, finding: Finding) -> None:
    """Adds the finding's memories to an open proposal, or updates those that are on it."""
    versions = current_versions(finding.memories)
    for memory in finding.memories:
        fields = {**finding.item_fields[memory.id], "version_id": versions[memory.id]}
        proposal.items.update_or_create(memory=memory, defaults=fields)
    proposal.rule, proposal.confidence, proposal.odds = finding.rule, finding.confidence, finding.odds
    if proposal.snoozed_until == Proposal.UNTIL_IT_CHANGES:
        proposal.snoozed_until = None
    proposal.save(update_fields=["rule", "confidence", "odds", "snoozed_until"])


def add_items(proposal: Proposal, finding: Finding) -> None:
    """For an open request for removal that has none of the finding's rows yet."""
    _create_items([(proposal, finding)])
    proposal.user_id = proposal.user_id if proposal.user_id == finding.user_id else ""
    proposal.snoozed_until = None
    proposal.save(update_fields=["user_id", "snoozed_until"])


def _create_items(proposals: Sequence[tuple[Proposal, Finding]]) -> None:
    versions = current_versions(memory for _proposal, finding in proposals for memory in finding.memories)
    ProposalItem.objects.bulk_create(
        ProposalItem(proposal=proposal, memory=one, version_id=versions[one.id], **finding.item_fields.get(one.id, {}))
        for proposal, finding in proposals
        for one in sorted(finding.memories, key=lambda memory: (memory.observed_at, memory.id))
    )
    ProposalConversation.objects.bulk_create(
        ProposalConversation(proposal=proposal, conversation=one)
        for proposal, finding in proposals
        for one in finding.conversations
    )


def _inherited_assignee(finding: Finding, assignees: Mapping[tuple[str, UUID], str]) -> str:
    names = (assignees.get((finding.kind, one.id)) for one in (*finding.memories, *finding.conversations))
    return next(filter(None, names), "")


def current_versions(memories: Iterable[Memory]) -> dict[UUID, UUID]:
    """The id of each memory's latest version."""
    latest = Version.objects.filter(memory__in=list(memories), number=F("memory__version"))
    return dict(latest.values_list("memory_id", "id"))


def close_proposals(proposals: Sequence[Proposal], status: ProposalStatus) -> None:
    now = timezone.now()
    for proposal in proposals:
        proposal.status, proposal.closed_at, proposal.snoozed_until = status, now, None
    closed = Proposal.objects.filter(pk__in=[proposal.pk for proposal in proposals])
    closed.update(status=status, closed_at=now, snoozed_until=None)


def outdate_proposals(
    workspace: Workspace, *, memories: Sequence[Memory] = (), conversations: Sequence[Conversation] = ()
) -> list[Proposal]:
    """Retires the open proposals about these rows, which have changed, and returns them."""
    proposals = _open_about(
        memory_ids=[memory.id for memory in memories], conversation_ids=[one.id for one in conversations]
    )
    removals = [proposal for proposal in proposals if KINDS[proposal.kind].sheds_changed_items]
    for proposal in removals:
        take_off(proposal, memories=memories, conversations=conversations)
    retired = [proposal for proposal in proposals if proposal not in removals]
    retire_proposals(workspace, retired)
    return retired


@prepared
def _open_about(*, memory_ids: Sequence[UUID], conversation_ids: Sequence[UUID]) -> QuerySet[Proposal]:
    return _open_on(memory_ids, conversation_ids)


def _open_on(memories: Iterable[UUID] | QuerySet[Memory], conversation_ids: Iterable[UUID]) -> ProposalQuerySet:
    items = ProposalItem.objects.filter(memory__in=memories)
    archived = ProposalConversation.objects.filter(conversation__in=conversation_ids)
    is_on_it = Q(pk__in=items.values("proposal_id")) | Q(pk__in=archived.values("proposal_id"))
    return Proposal.objects.open().filter(is_on_it)


def take_off(
    proposal: Proposal, *, memories: Sequence[Memory] = (), conversations: Sequence[Conversation] = ()
) -> None:
    """A proposal that would be left empty goes stale instead."""
    if proposal.items.exclude(memory__in=memories).exists() or (
        proposal.conversation_items.exclude(conversation__in=conversations).exists()
    ):
        proposal.items.filter(memory__in=memories).delete()
        proposal.conversation_items.filter(conversation__in=conversations).delete()
    else:
        close_proposals([proposal], ProposalStatus.STALE)


def retire_proposals(workspace: Workspace, proposals: Iterable[Proposal]) -> None:
    """Marks them stale, and has the workers replace whatever part of them still holds."""
    if proposals := list(proposals):
        close_proposals(proposals, ProposalStatus.STALE)
        compare_again(workspace, proposals)
        if any(KINDS[proposal.kind].found_by == JobKind.HOUSEKEEPING for proposal in proposals):
            enqueue(JobKind.HOUSEKEEPING, workspace.slug)


def retire_groundless(workspace: Workspace, proposals: ProposalQuerySet) -> None:
    loaded = proposals.select_related("workspace").with_items()
    retire_proposals(workspace, [one for one in loaded if not KINDS[one.kind].stands(one)])


def compare_again(workspace: Workspace, proposals: Iterable[Proposal]) -> None:
    """Of two memories the later indexed looks at the other, so whichever found the pair is indexed last again."""
    compared = [proposal for proposal in proposals if KINDS[proposal.kind].found_by == JobKind.JUDGE]
    if not compared:
        return
    items = ProposalItem.objects.filter(proposal__in=compared).values_list("memory_id", "scores")
    in_turn = list(dict.fromkeys(memory_id for memory_id, _scores in sorted(items, key=lambda item: bool(item[1]))))
    for ids in batched(in_turn):
        active = Memory.objects.active().in_bulk(ids)
        index_memories(workspace, [active[one] for one in ids if one in active])


def list_proposals(
    actor: Actor, *, status: ProposalStatus, kind: ProposalKind | None, cursor: UUID | None, limit: int
) -> Page[Proposal]:
    """Open ones by risk and use, then oldest first; the rest newest first."""
    proposals = access.visible_proposals(actor).filter(status=status)
    if kind:
        proposals = proposals.filter(kind=kind)
    if status == ProposalStatus.OPEN:
        page = first_page(proposals.most_urgent_first(after=cursor), limit)
    else:
        page = page_of(proposals, cursor=cursor, limit=limit, newest_first=True)
    _load_to_describe(page.items)
    return page


def _load_to_describe(proposals: Sequence[Proposal]) -> None:
    """A memory and its version have 80 columns between them, and reading those would be most of a list's work."""
    whole = ProposalItem.objects.select_related("memory", "version")
    for is_brief, items in ((True, whole.only(*BRIEF_FIELDS)), (False, whole)):
        chosen = [one for one in proposals if KINDS[one.kind].described_in_brief == is_brief]
        prefetch_related_objects(chosen, Prefetch("items", items))
    archived = ProposalConversation.objects.select_related("conversation")
    prefetch_related_objects(proposals, Prefetch("conversation_items", archived))


def waiting_on(memories: Iterable[Memory]) -> ProposalQuerySet:
    items = ProposalItem.objects.filter(memory__in=list(memories))
    return Proposal.objects.open().filter(pk__in=items.values("proposal_id"))


def retire_groundless_near(workspace: Workspace, memory: Memory) -> None:
    """Of the proposals on the memory, on its arc and on its conversation."""
    ids = _waiting_near(
        slug=workspace.slug,
        memory_id=memory.id,
        arc=memory.arc,
        conversation_id=memory.conversation_id,
        traces=memory.traces,
    )
    if ids:
        retire_groundless(workspace, Proposal.objects.filter(pk__in=ids))


@prepared
def _waiting_near(
    *, slug: str, memory_id: UUID, arc: str, conversation_id: UUID | None, traces: list[UUID]
) -> QuerySet[Proposal, UUID]:
    fellows = Q(pk=memory_id)
    if arc:
        fellows |= Q(workspace=slug, arc=arc)
    if conversation_id:
        fellows |= Q(conversation=conversation_id)
    return _open_on(Memory.objects.filter(fellows), traces).values_list("pk", flat=True)


def _assignees_of_stale(memory_ids: Iterable[UUID], conversation_ids: Iterable[UUID]) -> dict[tuple[str, UUID], str]:
    """By kind and by memory or conversation: whom its latest proposal was assigned to, if that went stale."""
    proposal = ("proposal__kind", "proposal__status", "proposal__assignee")
    items = ProposalItem.objects.filter(memory__in=list(memory_ids)).values_list("memory_id", *proposal)
    archived = ProposalConversation.objects.filter(conversation__in=list(conversation_ids))
    return {
        (kind, subject): assignee if status == ProposalStatus.STALE else ""
        for subject, kind, status, assignee in (*items, *archived.values_list("conversation_id", *proposal))
    }


def standing_decision(proposal: Proposal) -> Decision | None:
    return proposal.decisions.select_related("changeset").filter(changeset__undone_at=None).first()


def replacement_for(actor: Actor, proposal: Proposal) -> Proposal | None:
    """The open proposal, if there is one yet, that took over from a stale one."""
    successors = waiting_on(proposal.memories).filter(user_id=proposal.user_id)
    candidates = list(access.visible_proposals(actor).filter(pk__in=successors).with_items())
    return next((one for one in candidates if one.kind == proposal.kind), candidates[0] if candidates else None)
