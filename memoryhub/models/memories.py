import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, Self
from uuid import UUID

from django.apps import apps
from django.db import connections, models
from django.db.models import Exists, OuterRef, Q, Subquery
from django.db.models.lookups import In
from django.utils import timezone

from memoryhub import limits
from memoryhub.language.repeats import capitals_in, normalise
from memoryhub.models import labels
from memoryhub.models.base import Attributed, Scoped, Zoned, digest_of
from memoryhub.models.conversations import Conversation
from memoryhub.models.history import Changeset
from memoryhub.models.prepared import prepared
from memoryhub.models.workspaces import Workspace
from memoryhub.scoring import importance, trust
from memoryhub.scoring.evidence import voice_of
from memoryhub.scoring.importance import Weight
from memoryhub.scoring.trust import Support
from memoryhub.vocabulary import LIVE_STATUSES, Kind, Source, Stance, Status, Tier

# A key begins with a digest that ignores case. The ledger of erasures knows a memory by that part.
CASELESS_KEY = 32


class Content(Scoped, Zoned):
    """Everything about a memory that a version records and a rollback restores."""

    text = models.TextField()
    kind = models.CharField(max_length=16, choices=labels.kinds, default=Kind.FACT.value)
    tier = models.CharField(max_length=16, choices=labels.tiers, default=Tier.FACT.value)
    status = models.CharField(max_length=16, choices=labels.statuses, default=Status.ACTIVE.value)
    author_kind = models.CharField(max_length=16, choices=labels.actor_kinds)
    author_name = models.CharField(max_length=limits.LABEL, help_text="Whose words these are, whoever let them in.")
    source = models.CharField(max_length=16, choices=labels.sources)
    source_ref = models.CharField(max_length=limits.REFERENCE, blank=True)
    conversation = models.ForeignKey(Conversation, models.PROTECT, null=True, blank=True, related_name="%(class)s_set")
    basis = models.TextField(blank=True)
    applies_when = models.TextField(blank=True)
    observed_at = models.DateTimeField()
    valid_from = models.DateTimeField(null=True, blank=True, help_text="When it became true, if that is known.")
    valid_until = models.DateTimeField(null=True, blank=True, help_text="When it stopped being true.")
    expires_at = models.DateTimeField(null=True, blank=True)
    pinned = models.BooleanField(default=False, help_text="A rule that is sent in every context.")
    tags = models.JSONField(default=list, blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    lesson = models.JSONField(default=dict, blank=True, help_text="As `schemas.LessonDetails`.")
    question = models.JSONField(default=dict, blank=True, help_text="As `schemas.QuestionDetails`.")
    arc = models.CharField(max_length=limits.LABEL, blank=True, help_text="The name of a group that a person made.")
    position = models.PositiveIntegerField(null=True, blank=True, help_text="Its place in an identity.")
    successor_id = models.UUIDField(null=True, blank=True, help_text="What it was merged into or superseded by.")
    address = models.TextField(blank=True, help_text="The file or key of which it is a piece.")

    class Meta:
        abstract = True

    @property
    def reference(self) -> str:
        """Where the claim came from, if that is known."""
        named = self.source_ref if self.cited_position is None else ""
        return named or (f"conversation:{self.conversation_id}" if self.conversation_id else "")

    @property
    def cited_position(self) -> int | None:
        """Of the turn in its conversation, if the reference is one such as "turn 3"."""
        cited = self.conversation_id and re.fullmatch(r"turn ([1-9][0-9]{0,5})", self.source_ref)
        return int(cited[1]) - 1 if cited else None

    @property
    def holds_from(self) -> datetime:
        return self.valid_from or self.observed_at

    @property
    def known_start(self) -> datetime | None:
        """None for what was over when it was told, and is not said to have begun."""
        was_history = self.status != Status.SUPERSEDED and self.valid_until and self.valid_until <= self.observed_at
        return self.valid_from if was_history else self.holds_from

    @property
    def was_never_true(self) -> bool:
        return self.status == Status.SUPERSEDED and self.valid_until is not None and self.valid_until <= self.holds_from

    @property
    def is_searchable(self) -> bool:
        """It is in use, or it was true until a known time and can answer for the past."""
        if self.status == Status.SUPERSEDED:
            return self.valid_until is not None and not self.was_never_true
        has_lapsed = self.status == Status.EXPIRED and bool(self.expires_at or self.valid_until)
        return has_lapsed or self.status in (Status.ACTIVE, Status.DEMOTED)

    def has_begun(self, moment: datetime) -> bool:
        return self.valid_from is None or self.valid_from <= moment

    def has_ended(self, moment: datetime) -> bool:
        return any(end and end <= moment for end in (self.valid_until, self.expires_at))

    def is_current(self, moment: datetime) -> bool:
        """Recall serves it then: it is in force, or announced. What is superseded stays until its successor begins."""
        is_in_use = self.status in (Status.ACTIVE, Status.SUPERSEDED) and self.is_searchable
        return is_in_use and not self.has_ended(moment)

    def is_in_force(self, moment: datetime) -> bool:
        """`MemoryQuerySet.in_force` asks the same of the database."""
        return self.is_current(moment) and self.has_begun(moment)

    def overlaps(self, other: "Content") -> bool:
        """Whether there is a moment at which both are said to hold."""
        bounds = (self.valid_until, other.known_start), (other.valid_until, self.known_start)
        return not any(end and start and end <= start for end, start in bounds)

    @property
    def named_cases(self) -> list[str]:
        """The cases that a lesson says it was drawn from."""
        return list(dict.fromkeys(filter(None, [*self.lesson.get("cases", ()), self.source_ref])))

    @property
    def traces(self) -> list[UUID]:
        """The conversations that a lesson or a question rests on."""
        cited = [self.conversation_id] if self.conversation_id else []
        return list(dict.fromkeys([*cited, *map(UUID, self.lesson.get("traces", ()))]))

    @property
    def place(self) -> str:
        """What tells it from the other pieces at its address."""
        return str(self.metadata.get("place"))

    @property
    def authorship(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in AUTHOR_FIELDS}

    @property
    def voice(self) -> str:
        return voice_of(self.author_kind, self.author_name)

    def content(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in CONTENT_FIELDS}

    def claim(self) -> str:
        """Identifies what is said. Evidence for one claim does not carry over to a corrected one."""
        return digest_of(normalise(self.text))

    def key(self) -> str:
        """Two memories with the same key are repeats. The same words at another address or place are not."""
        scope = (self.user_id, self.agent_id, self.run_id, self.kind, self.tier)
        location = (self.address, self.place) if self.address else ()
        caseless = digest_of(normalise(self.text), normalise(self.applies_when), *scope, *location)
        return caseless + case_suffix(self.text)


def case_suffix(text: str) -> str:
    return digest_of(*capitals)[:8] if (capitals := capitals_in(text)) else ""


CONTENT_FIELDS = tuple(field.attname for field in Content._meta.fields)
AUTHOR_FIELDS = ("author_kind", "author_name")


class MemoryQuerySet(models.QuerySet["Memory"]):
    def with_status(self, *statuses: Status) -> Self:
        """Goes by the status as it reads now, so that expiry needs no worker."""
        lapsed = Q(status__in=LIVE_STATUSES, expires_at__lte=timezone.now())
        stored = Q(status__in=statuses)
        return self.filter(stored | lapsed) if Status.EXPIRED in statuses else self.filter(stored).exclude(lapsed)

    def within(self, *selections: "MemoryQuerySet") -> "MemoryQuerySet":
        """Those in any of a few small selections. Given an OR, the database would read every row to keep the order."""
        first, *others = (selection.values("pk") for selection in selections)
        return Memory.objects.filter(Exists(self.filter(pk=OuterRef("pk"))), pk__in=first.union(*others, all=True))

    def at(self, address: str) -> Self:
        if connections[self.db].vendor == "sqlite":
            return self.filter(address__range=(address, address))._addressed()
        return self.filter(address=address)._addressed()

    def under(self, prefix: str) -> Self:
        """Those whose address begins so."""
        if connections[self.db].vendor == "sqlite":
            # Its LIKE ignores case, and uses no index.
            return self.filter(address__range=(prefix, prefix + chr(sys.maxunicode) * 2))._addressed()
        return self.filter(address__startswith=prefix)._addressed()

    def _addressed(self) -> Self:
        """The partial index's condition. SQLite seeks to it, and reads on from there, unless a range comes first."""
        return self.filter(address__gt="")

    def active(self) -> Self:
        return self.with_status(Status.ACTIVE)

    def not_ended(self, now: datetime | None = None) -> Self:
        return self.exclude(valid_until__lte=now or timezone.now())

    def in_force(self, now: datetime | None = None, *, or_expired: bool = False) -> Self:
        """What holds now, as `Content.is_in_force` has it."""
        now = now or timezone.now()
        in_use = [Status.ACTIVE, Status.SUPERSEDED, *([Status.EXPIRED] if or_expired else [])]
        memories = self.filter(status__in=in_use).exclude(status=Status.SUPERSEDED, valid_until=None)
        memories = memories.not_ended(now).exclude(valid_from__gt=now)
        return memories if or_expired else memories.exclude(expires_at__lte=now)


class Memory(Attributed, Content):
    """One short claim. Its actor is whoever made its first version."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="memories", db_index=False)
    version = models.PositiveIntegerField(default=1)
    repeat_key = models.CharField(max_length=40, blank=True)
    updated_at = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField(null=True, blank=True)

    # What the signals add up to, kept here so that reading a score takes no query.
    support_level = models.FloatField(default=0.0)
    supported_at = models.DateTimeField()
    backing = models.CharField(max_length=16, choices=labels.sources)
    weight_level = models.FloatField(default=0.0)
    weighed_at = models.DateTimeField(null=True, blank=True)
    protected = models.BooleanField(default=False)
    validated = models.BooleanField(default=False)

    objects = MemoryQuerySet.as_manager()

    as_of: datetime | None = None
    """Set on an unsaved copy that shows the memory as it was."""
    read_for_user: str | None = None
    """Set for a reader who must not learn of other users' disputes."""
    may_be_replaced_by: Sequence[UUID] = ()
    """Set by recall: the newer memories that are served before it."""
    doubted_for: Sequence[UUID] = ()
    """Set with `conflicts_with`: the rivals that an agent has named for a person's word, which move no score."""
    screened: tuple[dict[str, Any], dict[str, Any]] | None = None
    """The fields that screening last read, and its warnings."""

    class Meta:
        verbose_name_plural = "memories"
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "repeat_key"],
                condition=Q(status__in=[status.value for status in LIVE_STATUSES]),
                name="no_live_repeats",
            )
        ]
        indexes = [
            # Given a workspace and a list of ids, SQLite would otherwise read the whole workspace.
            models.Index(fields=["workspace", "id"], name="memory_by_workspace"),
            models.Index(fields=["workspace", "status", "id"], name="memory_by_status"),
            models.Index(fields=["workspace", "status", "kind", "id"], name="memory_by_kind"),
            models.Index(fields=["workspace", "status", "agent_id", "id"], name="memory_by_agent"),
            models.Index(fields=["workspace", "user_id", "id"], name="memory_by_user"),
            models.Index(fields=["repeat_key"], name="memory_by_repeat_key"),
            models.Index(fields=["successor_id"], name="memory_by_successor"),
            models.Index(fields=["workspace", "tier", "status", "id"], name="memory_by_tier"),
            models.Index(fields=["workspace", "arc", "status", "id"], name="memory_by_arc"),
            models.Index(fields=["workspace", "weight_level"], name="memory_by_weight"),
            models.Index(fields=["workspace", "status", "user_id"], condition=Q(pinned=True), name="memory_pinned"),
            models.Index(
                fields=["workspace", "expires_at"], condition=Q(expires_at__isnull=False), name="memory_by_expiry"
            ),
            models.Index(
                fields=["workspace", "user_id", "address"],
                # With these, PostgreSQL can find a prefix whatever the database's collation.
                opclasses=["varchar_pattern_ops", "varchar_pattern_ops", "text_pattern_ops"],
                condition=Q(address__gt=""),
                name="memory_by_address",
            ),
        ]

    @property
    def current_status(self) -> Status:
        lapsed = self.status in LIVE_STATUSES and self.expires_at is not None and self.expires_at <= self._now()
        return Status.EXPIRED if lapsed else Status(self.status)

    @property
    def is_standing(self) -> bool:
        """Active, or superseded only from a day that is still to come."""
        return self.current_status == Status.ACTIVE or self.is_current(self._now())

    @property
    def source_deleted(self) -> bool:
        return self.conversation is not None and self.conversation.deleted_at is not None

    @cached_property
    def conflicts_with(self) -> list[UUID]:
        """Lists fill this in for all their rows at once, with `memories.listing.load_disputes`."""
        peers = _peers_in_dispute(memory_id=self.id, for_user=self.read_for_user)
        return sorted({UUID(peer) for some in peers for peer in some})

    @property
    def support(self) -> Support:
        return Support(self.support_level, self.supported_at, Source(self.backing))

    @property
    def weight(self) -> Weight:
        return Weight(self.weight_level, self.weighed_at, self.protected)

    @property
    def trust(self) -> float:
        return trust.score(self.support, self._now(), disputed=bool(self.conflicts_with))

    @property
    def stance(self) -> Stance:
        if self.kind == Kind.QUESTION:
            return Stance.UNVERIFIED
        return trust.stance(self.support, self._now(), disputed=bool(self.conflicts_with))

    @property
    def importance(self) -> float:
        return importance.score(self.weight, Tier(self.tier), self._now())

    def _now(self) -> datetime:
        return self.as_of or timezone.now()


@prepared
def _peers_in_dispute(*, memory_id: UUID, for_user: str | None) -> models.QuerySet[Any, list[str]]:
    items: models.QuerySet[Any] = apps.get_model("memoryhub.ProposalItem").objects.in_dispute(for_user=for_user)
    return items.filter(memory=memory_id).order_by().values_list("peers", flat=True)


class VersionQuerySet(models.QuerySet["Version"]):
    def current_at(self, moment: datetime) -> Self:
        """Each memory's latest version as of the moment."""
        later = Version.objects.filter(memory=OuterRef("memory"), number__gt=OuterRef("number"), created_at__lte=moment)
        return self.filter(~Exists(later), created_at__lte=moment)

    def preceding(self) -> Self:
        """For a subquery: the version just before the outer one. A restore leaves gaps in the numbers."""
        return self._nearest(Q(number__lt=OuterRef(OuterRef("number"))), order="-number")

    def following(self, number: str = "number") -> Self:
        """For a subquery: the version just after the one that the outer row's `memory` and this field name."""
        return self._nearest(Q(number__gt=OuterRef(OuterRef(number))), order="number")

    def _nearest(self, side: Q, *, order: str) -> Self:
        others = Version.objects.filter(side, memory=OuterRef(OuterRef("memory"))).order_by(order)
        return self.filter(memory=OuterRef("memory"), number=Subquery(others.values("number")[:1]))


class Version(Attributed, Content):
    """A memory as one change left it. Only erasure may alter one."""

    memory = models.ForeignKey(Memory, models.PROTECT, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    event = models.CharField(max_length=40, choices=labels.events)
    note = models.TextField(blank=True)
    changeset = models.ForeignKey(Changeset, models.PROTECT, null=True, blank=True, related_name="versions")

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory", "number"], name="version_numbers_are_never_reused")]


def expired_in_use() -> Q:
    """A condition on expired memories: it was active before, or was written as history and not held."""
    versions = Version.objects.filter(memory=OuterRef("pk")).order_by("-number")
    before = versions.filter(~Q(status__in=(Status.EXPIRED, Status.DELETED)) | Q(number=1))
    return Q(In(Subquery(before.values("status")[:1]), [Status.ACTIVE, Status.DEMOTED, Status.EXPIRED]))


def expired_unused(memories: Iterable[Memory]) -> set[UUID]:
    """Those that nobody let in, which answer for no time. It takes a query only if any has expired."""
    ids = {memory.id for memory in memories if memory.status == Status.EXPIRED}
    return ids and ids - set(Memory.objects.filter(expired_in_use(), pk__in=ids).values_list("pk", flat=True))
