"""Decisions from our own export. Each becomes a closed proposal, so that the workers do not ask again."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, Self
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _
from pydantic import Field, PlainSerializer, model_validator

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.erasure.trash import undone_conversations, undone_memories
from memoryhub.errors import Refusal
from memoryhub.files.formats.records import HistoryRecord, Remark
from memoryhub.files.importing.histories.existing import local_ids
from memoryhub.files.importing.reports import Outcome
from memoryhub.files.importing.verdicts import KNOWN, Verdict, remark_of
from memoryhub.memories.proposing import OPEN_QUESTION
from memoryhub.memories.writing import Write
from memoryhub.models import (
    Changeset,
    Conversation,
    Decision,
    Memory,
    Proposal,
    ProposalConversation,
    ProposalItem,
    Version,
)
from memoryhub.models.base import digest_of
from memoryhub.proposals import APPROVE, KINDS, REJECT, compare_again, retire_proposals
from memoryhub.review.kinds import challenge, conflict, demote, expire, promote, question, retention
from memoryhub.review.survey import LAPSING, PruneRule
from memoryhub.schemas.base import Draft, parse
from memoryhub.schemas.histories import Stamped
from memoryhub.schemas.secrets import WithoutSecrets
from memoryhub.schemas.values import Label, Moment, PastMoment
from memoryhub.search.entries import index_memories
from memoryhub.vocabulary import COUNTER_SIGNALS, Event, JobKind, Method, ProposalKind, ProposalStatus, gettext_noop

# The rules and the actions, beside rejecting, that a page can put into words.
VOCABULARY: dict[ProposalKind, tuple[Collection[str], Collection[str]]] = {
    ProposalKind.CONFLICT: (tuple(Method), (conflict.KEEP, conflict.KEEP_BOTH)),
    ProposalKind.MERGE: (tuple(Method), (APPROVE,)),
    ProposalKind.CHALLENGE: (COUNTER_SIGNALS, (APPROVE, challenge.NARROW)),
    ProposalKind.QUESTION: ((OPEN_QUESTION,), (question.ANSWER,)),
    ProposalKind.PROMOTE: ((promote.KEEPS_RETURNING,), (APPROVE,)),
    ProposalKind.EXPIRE: ((LAPSING, expire.TIME_BOUND, expire.UNCONFIRMED), (APPROVE, expire.RENEW)),
    ProposalKind.PRUNE: (tuple(PruneRule), (APPROVE,)),
    ProposalKind.DEMOTE: ((demote.OVER_BUDGET, demote.NO_ROOM, demote.CONTRADICTED), (APPROVE,)),
    ProposalKind.RETENTION: ((retention.PAST_RETENTION,), (APPROVE,)),
}

ABOUT_NOTHING_HERE = Remark(gettext_noop("This is a decision on memories that are not here as they were then."))
DECIDED_ANEW = Remark(gettext_noop("This workspace reviews everything, so it takes no decision from a file."))

Offset = Annotated[int, Field(ge=0)]


class ItemLine(Draft):
    memory_id: UUID
    version: int = Field(ge=1, lt=2**31)
    version_created_at: PastMoment
    span: tuple[Offset, Offset] | tuple[()] = ()
    peers: list[UUID] = Field(default_factory=list)
    lost_to: UUID | None = None


class DetailsLine(Draft):
    agent: Label | None = None
    by: Label | None = None
    days: Offset | None = None
    ends_at: Annotated[Moment, PlainSerializer(datetime.isoformat)] | None = None


class DecisionLine(Stamped, WithoutSecrets):
    KEYS_ONLY = True

    type: Literal["decision"]
    id: UUID
    change_id: UUID
    kind: ProposalKind
    rule: str
    action: str
    confidence: float = Field(ge=0, le=1)
    details: DetailsLine = Field(default_factory=DetailsLine)
    proposed_at: PastMoment
    subjects: list[ItemLine] = Field(default_factory=list, fail_fast=True)
    conversation_ids: list[UUID] = Field(default_factory=list, fail_fast=True)

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if self.kind not in VOCABULARY:
            raise ValueError(_("kind: Must be one of: %(choices)s") % {"choices": ", ".join(VOCABULARY)})
        rules, actions = VOCABULARY[self.kind]
        for name, allowed in (("rule", rules), ("action", (*actions, REJECT))):
            if getattr(self, name) not in allowed:
                message = _("%(field)s: Must be one of: %(choices)s")
                raise ValueError(message % {"field": name, "choices": ", ".join(allowed)})
        is_retention = self.kind == ProposalKind.RETENTION
        if self.subjects if is_retention else self.conversation_ids:
            raise ValueError(_("kind: Retention is about conversations, and the other kinds are about memories"))
        if is_retention and self.details.days is None:
            raise ValueError(_("details: Must give the days"))
        return self


@dataclass(frozen=True)
class _Plan:
    """With this workspace's ids, and only the items that it has."""

    id: UUID
    line: DecisionLine
    items: dict[UUID, ItemLine]
    conversation_ids: list[UUID]


class _Chunk:
    def __init__(self, records: Sequence[HistoryRecord], foreseen: Collection[UUID], *, actor: Actor) -> None:
        self._workspace, self._foreseen = actor.workspace, foreseen
        self._plans: dict[UUID, _Plan] = {}
        parsed = [_line_or_refusal(record) for record in records]
        lines = [line for line in parsed if isinstance(line, DecisionLine)]
        named = (item.memory_id for line in lines for item in line.subjects)
        self._memory_ids = local_ids(Memory, named, actor.workspace, undone_memories)
        named = (one for line in lines for one in line.conversation_ids)
        self._conversation_ids = local_ids(Conversation, named, actor.workspace, undone_conversations)
        self._change_ids = local_ids(Changeset, (line.change_id for line in lines), actor.workspace)
        self._ids = local_ids(Decision, (line.id for line in lines), actor.workspace)
        self._known = set(Decision.objects.filter(pk__in=self._ids.values()).values_list("id", flat=True))
        memories = access.visible_memories(actor).filter(pk__in=self._memory_ids.values())
        versions = Version.objects.filter(memory__in=memories).values_list("memory_id", "number", "created_at", "id")
        self._versions = {(memory_id, number, at): one for memory_id, number, at, one in versions}
        self._users = dict(memories.values_list("id", "user_id"))
        conversations = access.visible_conversations(actor, or_deleted=True)
        self._users |= conversations.filter(pk__in=self._conversation_ids.values()).values_list("id", "user_id")
        self.verdicts = [self._decide(record.place, line) for record, line in zip(records, parsed, strict=True)]

    def _decide(self, place: str, line: DecisionLine | Refusal) -> Verdict:
        if isinstance(line, Refusal):
            return Verdict.rejecting(place, remark_of(line))
        if (local := self._ids[line.id]) in self._known or local in self._plans:
            return Verdict.skipping(place, KNOWN)
        if self._workspace.policy.review_everything:
            return Verdict.skipping(place, DECIDED_ANEW)
        items = {self._memory_ids[item.memory_id]: item for item in line.subjects}
        items = {one: item for one, item in items.items() if one in self._foreseen or self._has_version(one, item)}
        conversations = {self._conversation_ids[one] for one in line.conversation_ids}
        plan = _Plan(local, line, items, [one for one in conversations if one in self._foreseen or one in self._users])
        if len(items) + len(plan.conversation_ids) < _fewest_items(line.kind) or len(self._users_on(plan)) > 1:
            return Verdict.skipping(place, ABOUT_NOTHING_HERE)
        self._plans[local] = plan
        key = digest_of("memoryhub", str(local))
        return Verdict(place=place, outcome=Outcome.CREATED, is_decision=True, key=key, item_id=local, after=1)

    def _has_version(self, memory_id: UUID, item: ItemLine) -> bool:
        return (memory_id, item.version, item.version_created_at) in self._versions

    def _users_on(self, plan: _Plan) -> set[str]:
        return {self._users.get(one, "") for one in (*plan.items, *plan.conversation_ids)} - {""}

    def store(self, write: Write) -> None:
        for plan in self._plans.values():
            proposal = self._store_proposal(plan)
            line, stamp = plan.line, plan.line.stamp()
            # The versions that it made came with this changeset, by which it can be undone here.
            changeset, _is_new = self._workspace.changesets.get_or_create(
                pk=self._change_ids[line.change_id], defaults={"event": Event.PROPOSAL_DECIDED, **stamp}
            )
            Decision.objects.create(
                id=plan.id, proposal=proposal, changeset=changeset, action=line.action, created_at=line.created_at
            )
            write.touched.append(proposal.id)
            _retire_rivals(write, plan)
            _index_winners(write, proposal.items.values_list("lost_to", flat=True))

    def _store_proposal(self, plan: _Plan) -> Proposal:
        line = plan.line
        proposal = self._workspace.proposals.create(
            **line.model_dump(include={"kind", "rule", "confidence"}),
            status=ProposalStatus.REJECTED if line.action == REJECT else ProposalStatus.APPLIED,
            user_id=next(iter(self._users_on(plan)), ""),
            details=line.details.model_dump(mode="json", exclude_none=True),
            created_at=line.proposed_at,
            closed_at=line.created_at,
        )
        fellows = {item.memory_id: local for local, item in plan.items.items()}
        ProposalItem.objects.bulk_create(
            ProposalItem(
                proposal=proposal,
                memory_id=memory_id,
                version_id=self._versions[memory_id, item.version, item.version_created_at],
                span=list(item.span),
                peers=[str(fellows[peer]) for peer in item.peers if peer in fellows],
                lost_to=fellows.get(item.lost_to) if item.lost_to else None,
                created_at=line.proposed_at,
            )
            for memory_id, item in plan.items.items()
        )
        ProposalConversation.objects.bulk_create(
            ProposalConversation(proposal=proposal, conversation_id=one) for one in plan.conversation_ids
        )
        return proposal


def preview_decisions(records: Sequence[HistoryRecord], foreseen: Collection[UUID], *, actor: Actor) -> list[Verdict]:
    """`foreseen` is the memories and conversations that an import would have stored by now."""
    return _Chunk(records, foreseen, actor=actor).verdicts if records else []


def store_decisions(write: Write, records: Sequence[HistoryRecord]) -> list[Verdict]:
    if not records:
        return []
    chunk = _Chunk(records, (), actor=write.actor)
    chunk.store(write)
    return chunk.verdicts


def take_back_decisions(write: Write, ids: Sequence[UUID]) -> set[UUID]:
    """For an undo. Returns those that stay, since someone has undone or discussed them here."""
    decisions = Decision.objects.filter(pk__in=ids)
    is_in_use = Q(changeset__undone_at__isnull=False) | Q(proposal__comments__isnull=False)
    kept = set(decisions.filter(is_in_use).values_list("id", flat=True))
    proposals = list(Proposal.objects.filter(decisions__in=decisions.exclude(pk__in=kept)).with_items())
    items = [item for proposal in proposals for item in proposal.items.all()]
    compare_again(write.actor.workspace, proposals)
    decisions.exclude(pk__in=kept).delete()
    Proposal.objects.filter(pk__in=[proposal.pk for proposal in proposals]).delete()
    _index_winners(write, [item.lost_to for item in items])
    # The write path then raises the questions and doubts that these had answered.
    write.memories |= {item.memory_id: item.memory for item in items}
    write.touched += [proposal.id for proposal in proposals]
    return kept


def _line_or_refusal(record: HistoryRecord) -> DecisionLine | Refusal:
    try:
        return parse(DecisionLine, record.line)
    except Refusal as refusal:
        return refusal


def _fewest_items(kind: str) -> int:
    return 2 if KINDS[kind].found_by == JobKind.JUDGE else 1


def _retire_rivals(write: Write, plan: _Plan) -> None:
    """Those that were raised here before the decision arrived. What it does not settle is raised again."""
    workspace, kind = write.actor.workspace, plan.line.kind
    subjects = {*plan.items, *plan.conversation_ids}
    is_on_it = Q(items__memory__in=plan.items) | Q(conversation_items__conversation__in=plan.conversation_ids)
    waiting = workspace.proposals.open().filter(is_on_it, kind=kind).distinct().with_items()
    rivals = [
        one
        for one in waiting
        if len(subjects & {row.id for row in (*one.memories, *one.conversations)}) >= _fewest_items(kind)
        and not one.is_raised_by_hand
    ]
    retire_proposals(workspace, rivals)
    # The write path raises a question or a doubt again if the decision did not answer it.
    write.memories = {one.id: one for rival in rivals for one in rival.memories} | write.memories


def _index_winners(write: Write, winners: Iterable[UUID | None]) -> None:
    """A winner is found by the words of those that lost to it."""
    if ids := set(filter(None, winners)):
        index_memories(write.actor.workspace, list(Memory.objects.filter(pk__in=ids)))
