from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import Self
from uuid import UUID

from django.db import models
from django.db.models import Count, Exists, F, Prefetch, Q, Subquery
from django.utils import timezone

from memoryhub import limits
from memoryhub.language import wording
from memoryhub.language.clauses import Clause
from memoryhub.models import labels
from memoryhub.models.base import Attributed, Record
from memoryhub.models.categories import Category, category_of
from memoryhub.models.conversations import Conversation
from memoryhub.models.history import Changeset
from memoryhub.models.memories import Memory, Version
from memoryhub.models.prepared import prefetch, prepared
from memoryhub.models.workspaces import Workspace
from memoryhub.vocabulary import RAISED_BY_HAND, ProposalKind, ProposalStatus

# Above any sum of the rest: whoever planted one memory may be writing more.
SUSPECT_URGENCY = 20


class ProposalQuerySet(models.QuerySet["Proposal"]):
    def open(self) -> Self:
        return self.filter(status=ProposalStatus.OPEN)

    def most_urgent_first(self, *, after: UUID | None = None) -> Self:
        proposals = self.order_by("-urgency", "id")
        if after is None:
            return proposals
        urgency = _urgency_of(after)
        return proposals.filter(Q(urgency__lt=urgency) | Q(urgency=urgency, id__gt=after))

    def nearest_before(self, proposal_id: UUID) -> Self:
        urgency = _urgency_of(proposal_id)
        return self.filter(Q(urgency__gt=urgency) | Q(urgency=urgency, id__lt=proposal_id)).order_by("urgency", "-id")

    def count_by_category(self) -> dict[Category, int]:
        """In the categories' order, less those that have none."""
        counts: Counter[Category] = Counter()
        for kind, rule, count in self.values_list("kind", "rule").annotate(count=Count("*")).order_by():
            counts[category_of(kind, rule)] += count
        return {category: counts[category] for category in Category if counts[category]}

    def with_items(self) -> Self:
        return self.prefetch_related(Prefetch("items", _items()), Prefetch("conversation_items", _conversation_items()))


class Proposal(Record):
    """A suggested change, tied to the exact versions that it was made for."""

    # The end of a snooze that has no date.
    UNTIL_IT_CHANGES = datetime(9000, 1, 1, tzinfo=UTC)
    # The key in `details` that marks a proposal with a risky instruction or hidden characters.
    SUSPECT = "suspect"
    # The key that names the turn in which a user asked to have the memory forgotten.
    ASKED_IN = "asked_in"
    # The key that marks a synced file's side of a line which has changed in the hub as well.
    BOTH_CHANGED = "both_changed"
    # The key that marks one which a member proposed when it was open already.
    SECONDED = "seconded"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="proposals", db_index=False)
    kind = models.CharField(max_length=16, choices=labels.proposal_kinds)
    status = models.CharField(max_length=16, choices=labels.proposal_statuses, default=ProposalStatus.OPEN.value)
    user_id = models.CharField(max_length=limits.LABEL, blank=True, help_text="No proposal spans two users.")
    rule = models.CharField(max_length=40, help_text="Why, as a code that is put into words when it is shown.")
    details = models.JSONField(default=dict, blank=True)
    confidence = models.FloatField(default=1.0)
    odds = models.FloatField(null=True, blank=True, help_text="The judge's, before the team's decisions were weighed.")
    urgency = models.SmallIntegerField(default=0, help_text="From risk and use. The inbox shows the highest first.")
    closed_at = models.DateTimeField(null=True, blank=True)
    assignee = models.CharField(max_length=limits.LABEL, blank=True, help_text="A member's name, as history has it.")
    snoozed_until = models.DateTimeField(null=True, blank=True)

    objects = ProposalQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "id"], name="proposal_by_workspace"),
            models.Index(fields=["workspace", "status", "id"], name="proposal_by_status"),
            models.Index(fields=["workspace", "status", "-urgency", "id"], name="proposal_by_urgency"),
            # Every page counts what is waiting, and this lets it do so without reading the rows.
            models.Index(fields=["workspace", "status", "kind", "snoozed_until", "created_at"], name="proposal_tally"),
        ]

    @property
    def category(self) -> Category:
        return category_of(self.kind, self.rule)

    @property
    def is_snoozed(self) -> bool:
        return self.snoozed_until is not None and self.snoozed_until > timezone.now()

    @property
    def is_suspect(self) -> bool:
        return self.SUSPECT in self.details

    @property
    def is_raised_by_hand(self) -> bool:
        return self.rule in RAISED_BY_HAND

    @property
    def ranks_as_suspect(self) -> bool:
        """For lists, which do not load `details`."""
        return self.urgency >= SUSPECT_URGENCY

    @property
    def has_erasure(self) -> bool:
        return any(memory.erased_at for memory in self.memories)

    @property
    def memories(self) -> list[Memory]:
        return [item.memory for item in self.items.all()]

    @property
    def conversations(self) -> list[Conversation]:
        return [item.conversation for item in self.conversation_items.all()]

    def with_items(self) -> Self:
        """As the queryset's, but prepared: a reviewer waits for this three times in each decision."""
        prefetch(self.items, _items_of(proposal_id=self.id))
        prefetch(self.conversation_items, _conversation_items_of(proposal_id=self.id))
        return self


class ProposalItemQuerySet(models.QuerySet["ProposalItem"]):
    def trimmed_by(self, winners: Iterable[UUID]) -> Self:
        """Those whose memory gave a sentence up to one of these. Unlike a superseded one, it names no successor."""
        after = Version.objects.following("version__number")
        return self.filter(Exists(after.filter(successor_id=None)), lost_to__in=winners)

    def unchanged(self) -> Self:
        """Those whose memory still says what the proposal saw."""
        return self.filter(version__text=F("memory__text"))

    def in_dispute(self, *, for_user: str | None = None, as_of: datetime | None = None) -> Self:
        """A private memory disputes a shared one only in its own user's eyes. None stands for all users."""
        is_open = Q(proposal__status=ProposalStatus.OPEN)
        if as_of:
            is_open = Q(created_at__lte=as_of) & (is_open | Q(proposal__closed_at__gt=as_of))
        items = self.filter(is_open, proposal__kind=ProposalKind.CONFLICT)
        return items if for_user is None else items.filter(proposal__user_id__in=("", for_user))


class ProposalItem(Record):
    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="items", db_index=False)
    memory = models.ForeignKey(Memory, models.PROTECT, related_name="proposal_items")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    peers = models.JSONField(default=list, blank=True, help_text="Ids that it repeats, or surely contradicts.")
    span = models.JSONField(default=list, blank=True, help_text="Where in the version's text the clause lies.")
    scores = models.JSONField(default=dict, blank=True, help_text="What the judge said of it and each of these ids.")
    lost_to = models.UUIDField(null=True, blank=True, help_text="The winner, which its words go on finding.")

    objects = ProposalItemQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["proposal", "memory"], name="one_item_per_memory")]
        indexes = [models.Index(fields=["lost_to"], condition=Q(lost_to__isnull=False), name="item_by_winner")]

    @property
    def clause(self) -> Clause:
        """The part of its text that the proposal is about."""
        return Clause(self.version.text, *self.span) if self.span else Clause.all_of(self.version.text)

    @cached_property
    def side(self) -> str:
        """The same for the items of a conflict that make one claim in the same words."""
        return wording(self.clause.text)


class ProposalConversation(Record):
    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="conversation_items")
    conversation = models.ForeignKey(Conversation, models.PROTECT, related_name="proposal_items")

    class Meta:
        ordering = ["id"]


class Decision(Record):
    """Its changeset says who decided, and whether the decision was undone."""

    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="decisions")
    changeset = models.ForeignKey(Changeset, models.PROTECT, related_name="decisions")
    action = models.CharField(max_length=24)
    note = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["created_at"], name="decision_by_time")]


class Comment(Attributed):
    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="comments")
    text = models.TextField(help_text="Empty once a memory on its card has been erased.")

    class Meta:
        ordering = ["id"]


class Presence(Record):
    """The proposal that a reviewer last had in front of them. It is in no backup, so it names the proposal by value."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="presences", db_index=False)
    name = models.CharField(max_length=limits.LABEL)
    proposal_id = models.UUIDField()
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_presence_per_person")]


class Batch(Attributed):
    """One answer to many proposals, and how far it has come. Each decision has a changeset of its own."""

    class State(models.TextChoices):
        DECIDING = "deciding"
        DECIDED = "decided"
        UNDOING = "undoing"
        UNDONE = "undone"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="batches")
    action = models.CharField(max_length=24)
    proposal_ids = models.JSONField()
    state = models.CharField(max_length=16, choices=State, default=State.DECIDING)
    position = models.PositiveIntegerField(default=0, help_text="How many of the proposals this state has dealt with.")
    undone_by = models.CharField(max_length=limits.LABEL, blank=True)
    error = models.TextField(blank=True, help_text="Why it stopped short.")

    class Meta:
        verbose_name_plural = "batches"

    @property
    def is_running(self) -> bool:
        return self.state in (self.State.DECIDING, self.State.UNDOING)


def _items() -> ProposalItemQuerySet:
    return ProposalItem.objects.select_related("memory__conversation", "version")


def _conversation_items() -> models.QuerySet[ProposalConversation]:
    return ProposalConversation.objects.select_related("conversation")


@prepared
def _items_of(*, proposal_id: UUID) -> ProposalItemQuerySet:
    return _items().filter(proposal=proposal_id)


@prepared
def _conversation_items_of(*, proposal_id: UUID) -> models.QuerySet[ProposalConversation]:
    return _conversation_items().filter(proposal=proposal_id)


def _urgency_of(proposal_id: UUID) -> Subquery:
    return Subquery(Proposal.objects.filter(pk=proposal_id).values("urgency"))
