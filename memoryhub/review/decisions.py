"""People decide, and can take it back."""

from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.conflicts.unsure import forget_unsure
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.errors import InTheWay, Invalid, Outdated
from memoryhub.memories.conversations import take_out_of_trash
from memoryhub.memories.screening import read_ahead, screen
from memoryhub.memories.writing import Write, writing
from memoryhub.models import Changeset, Decision, Memory, Proposal, ProposalItem, Version
from memoryhub.proposals import (
    REJECT,
    close_proposals,
    compare_again,
    current_versions,
    retire_proposals,
    standing_decision,
    waiting_on,
)
from memoryhub.review.kinds import handler_for
from memoryhub.schemas import Choice
from memoryhub.search.entries import heirs_of, index_memories
from memoryhub.vocabulary import RAISED_BY_HAND, Event, JobKind, ProposalStatus, Status


def decide(proposal_id: UUID, choice: Choice, *, actor: Actor, batch_id: UUID | None = None) -> Decision:
    access.require_reviewer(actor)
    read_ahead([choice], actor=actor)
    with writing(actor, Event.PROPOSAL_DECIDED) as write:
        proposal = _get_to_decide(actor, proposal_id)
        if proposal.status == ProposalStatus.OPEN and not handler_for(proposal).stands(proposal):
            retire_proposals(actor.workspace, [proposal])
        if proposal.status == ProposalStatus.OPEN:
            return _carry_out(write, proposal, choice, batch_id)
    # Raised after the commit, so that a proposal that was found stale stays retired.
    raise Outdated(_why_closed(proposal))


def refuse_if_closed(proposal: Proposal) -> None:
    if proposal.status != ProposalStatus.OPEN:
        raise Outdated(_why_closed(proposal))


def undo_decision(proposal_id: UUID, *, actor: Actor) -> Proposal:
    """Puts the memories back as they were, and reopens the proposal."""
    access.require_reviewer(actor)
    with writing(actor, Event.CHANGE_UNDONE) as write:
        decision = standing_decision(_get_to_decide(actor, proposal_id))
        if decision is None:
            raise Outdated(_("There is no decision to undo."))
        _undo(write, decision.changeset)
        return access.get_proposal(actor, proposal_id)


def undo_changeset(changeset_id: UUID, *, actor: Actor) -> None:
    access.require_reviewer(actor)
    with writing(actor, Event.CHANGE_UNDONE) as write:
        changeset = access.get_changeset(actor, changeset_id)
        if changeset.event in (Event.SOURCE_WITHDRAWN, Event.MEMORY_REWOUND):
            access.require_admin(actor)
        if changeset.undone_at:
            raise Outdated(_("This has already been undone."))
        _undo(write, changeset)


def _get_to_decide(actor: Actor, proposal_id: UUID) -> Proposal:
    proposal = access.get_proposal(actor, proposal_id)
    for memory in proposal.memories:
        access.require_own(actor, memory)
    return proposal


def _carry_out(write: Write, proposal: Proposal, choice: Choice, batch_id: UUID | None) -> Decision:
    handler = handler_for(proposal)
    offered = handler.actions(proposal)
    if choice.action not in offered:
        raise Invalid(_("action: This proposal takes one of: %(actions)s.") % {"actions": ", ".join(offered)})
    if choice.seen not in (None, len(proposal.memories) + len(proposal.conversations)):
        raise Outdated(_("More memories have joined this proposal since you read it. Nothing was applied."))
    named = {*choice.spare, *choice.contexts, *([choice.keep] if choice.keep else [])}
    if not named <= {one.id for one in (*proposal.memories, *proposal.conversations)}:
        raise Invalid(_("The decision names a memory that is not part of this proposal."))
    stored = (memory.content() for memory in proposal.memories)
    screen(choice, actor=write.actor, about=[proposal.id], stored=stored)
    write.note, changeset = choice.note, write.make_undoable(batch_id=batch_id)
    write.touched.append(proposal.id)
    close_proposals([proposal], ProposalStatus.REJECTED if choice.action == REJECT else ProposalStatus.APPLIED)
    decision = Decision.objects.create(proposal=proposal, changeset=changeset, action=choice.action, note=choice.note)
    if handler.found_by == JobKind.JUDGE:
        forget_unsure(proposal.memories)
    if choice.action == REJECT:
        handler.reject(write, proposal)
    else:
        handler.apply(write, proposal, choice)
        # A proposal can hold more findings than one decision settles.
        if not _leaves_one_successor(proposal):
            compare_again(write.actor.workspace, [proposal])
    return decision


def _leaves_one_successor(proposal: Proposal) -> bool:
    """No pair is left then, and taking the others' place has already put that memory in the queue to be compared."""
    active = {memory.id for memory in proposal.memories if memory.status == Status.ACTIVE}
    return len(active) == 1 and any(memory.successor_id in active for memory in proposal.memories)


def _why_closed(proposal: Proposal) -> str:
    if decision := standing_decision(proposal):
        return _("%(name)s has already decided this proposal.") % {"name": decision.changeset.actor_name}
    return _("This proposal is out of date: what it was based on has changed. Nothing was applied.")


def _undo(write: Write, changeset: Changeset) -> None:
    proposals = list(Proposal.objects.filter(decisions__changeset=changeset).with_items())
    made = {version.memory_id: version for version in changeset.versions.all()}
    seen = {item.memory_id: item.version for proposal in proposals for item in proposal.items.all()}
    memories = Memory.objects.in_bulk([*made, *seen])
    for memory_id, version in (seen | made).items():
        access.require_own(write.actor, memories[memory_id])
        # Comparing content rather than numbers lets several changes be undone in reverse order.
        if memories[memory_id].erased_at or memories[memory_id].content() != version.content():
            message = _("This cannot be undone: memory %(id)s has changed since.")
            raise InTheWay(message % {"id": memory_id}, memory_id=memory_id)

    changeset.undone_at = timezone.now()
    changeset.save(update_fields=["undone_at"])
    write.touched += [changeset.id, *(proposal.id for proposal in proposals)]
    write.revise_all([(memories[version.memory_id], version.content()) for version in _versions_before(changeset)])
    write.rescore(list(Memory.objects.filter(pk__in=changeset.signals.values("memory_id"))))
    take_out_of_trash(write, list(changeset.conversations.all()))
    for proposal in proposals:
        _reopen(write, proposal)


def _versions_before(changeset: Changeset) -> QuerySet[Version]:
    replaced = Version.objects.following().filter(changeset=changeset)
    return Version.objects.filter(Exists(replaced), memory__in=changeset.versions.values("memory_id"))


def _reopen(write: Write, proposal: Proposal) -> None:
    # A later proposal gives way to the reopened one, unless no worker would find it again.
    if not handler_for(proposal).is_request:
        rivals = waiting_on(proposal.memories).filter(kind=proposal.kind, user_id=proposal.user_id)
        elsewhere = ProposalItem.objects.filter(proposal=OuterRef("pk")).exclude(memory__in=proposal.memories)
        retire_proposals(write.actor.workspace, rivals.exclude(Exists(elsewhere), rule__in=RAISED_BY_HAND))
    versions = current_versions(proposal.memories)
    items = list(proposal.items.all())
    winners = heirs_of([item.memory_id for item in items if item.lost_to])
    for item in items:
        item.version_id, item.lost_to = versions[item.memory_id], None
    ProposalItem.objects.bulk_update(items, ["version", "lost_to"], batch_size=500)
    proposal.status, proposal.closed_at = ProposalStatus.OPEN, None
    proposal.save(update_fields=["status", "closed_at"])
    index_memories(write.actor.workspace, list(Memory.objects.filter(pk__in=winners)))
