"""What a restore would do, and how far the live data has moved on."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from memoryhub.models import AuditEntry, Conversation, Memory, Version
from memoryhub.vocabulary import Event, Status

# A restore does not undo these, but one that is under way must notice them.
_REPEATED = (Event.MEMORY_ERASED, Event.CONVERSATION_ERASED, Event.USER_ERASED, Event.SOURCE_WITHDRAWN)
# Nor these.
_LASTING_EVENTS = (
    Event.WORKSPACE_CREATED,
    Event.MEMBER_INVITED,
    Event.INVITATION_REVOKED,
    Event.MEMBER_ADDED,
    Event.MEMBER_ROLE_CHANGED,
    Event.MEMBER_REMOVED,
    Event.TOKEN_CREATED,
    Event.TOKEN_PINNED,
    Event.TOKEN_ROTATED,
    Event.TOKEN_REVOKED,
    Event.WEBHOOK_CHANGED,
    Event.AUDIT_EXPORTED,
    Event.MEMORY_EXPORTED,
)


class Part(BaseModel, frozen=True):
    """What to restore: one memory, one workspace or, with neither, everything."""

    workspace: str = ""
    memory_id: UUID | None = None


EVERYTHING = Part()


class Fate(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    LOST = "lost"


class Sample(BaseModel):
    id: UUID
    fate: Fate
    version_id: UUID | None = None
    """Of a memory's version in the backup."""
    now: str = ""
    then: str = ""
    """Its words in the live data, and in the backup. They are never stored."""


class Difference(BaseModel):
    added: int = 0
    changed: int = 0
    lost: int = 0
    samples: list[Sample] = Field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.lost)


class WorkspacePreview(BaseModel):
    slug: str
    name: str
    in_backup: bool = True
    is_new: bool = False
    settings_change: bool = False
    """Whether it would take another name or policy."""
    memories: Difference = Field(default_factory=Difference)
    conversations: Difference = Field(default_factory=Difference)
    others: dict[str, Difference] = Field(default_factory=dict)
    """By table, and only those that differ."""

    @property
    def tables(self) -> dict[str, Difference]:
        return {"memories": self.memories, "conversations": self.conversations, **self.others}

    @property
    def differs(self) -> bool:
        return self.is_new or self.settings_change or any(self.tables.values())


class Kept(BaseModel):
    """The safety decisions that are newer than the backup, and that stay."""

    withdrawals: int = 0
    rejections: int = 0
    """Of held writes."""
    policies: list[str] = Field(default_factory=list)
    """The names of the workspaces that go on reviewing more than the backup's policy would."""


class Preview(BaseModel):
    part: Part
    snapshot_at: datetime
    workspaces: list[WorkspacePreview]
    newer_changes: int
    """How many changes the live data has had since the snapshot."""
    changes_seen: int
    """How many it has had in all."""
    ledger_missing: bool
    """The file is from elsewhere, and nothing tells what was erased there after it was saved."""
    store_is_empty: bool = False
    """It has no workspace, so no safety backup is made."""
    kept: Kept = Field(default_factory=Kept)
    memory_is_overruled: bool = False
    """A memory that is restored alone is not quite the backup's, because of a later withdrawal or rejection."""
    memory_status: Status | None = None
    """The status that a memory would have, if it is restored alone."""

    @property
    def memories(self) -> Difference:
        return _sum([workspace.memories for workspace in self.workspaces])

    @property
    def conversations(self) -> Difference:
        return _sum([workspace.conversations for workspace in self.workspaces])

    def changes_since(self) -> int:
        return max(changes_to(self.part).count() - self.changes_seen, 0)

    def without_words(self) -> "Preview":
        copy = self.model_copy(deep=True)
        for sample in (*copy._samples("memories"), *copy._samples("conversations")):
            sample.now = sample.then = ""
        return copy

    def add_words(self, side: str) -> None:
        """Fills in the samples' `now` or `then` from the default database."""
        for table, model, column in (("memories", Memory, "text"), ("conversations", Conversation, "title")):
            samples = list(self._samples(table))
            words = dict(model._default_manager.filter(pk__in=[one.id for one in samples]).values_list("pk", column))
            for sample in samples:
                setattr(sample, side, words.get(sample.id, ""))

    def add_words_from_history(self) -> None:
        """For when the backup is no longer open. The live history often has the same versions."""
        self.add_words("now")
        samples = {sample.version_id: sample for sample in self._samples("memories") if sample.version_id}
        for version_id, text in Version.objects.filter(pk__in=samples).values_list("pk", "text"):
            samples[version_id].then = text

    def _samples(self, table: str) -> Iterator[Sample]:
        for workspace in self.workspaces:
            yield from workspace.tables[table].samples


def changes_to(part: Part) -> QuerySet[AuditEntry] | QuerySet[Version]:
    """A row for each change that restoring this part would undo. Here a workspace is named by its slug."""
    if part.memory_id:
        return Version.objects.filter(memory=part.memory_id)
    within = Q(workspace=part.workspace) if part.workspace else Q(workspace__isnull=False)
    entries = AuditEntry.objects.filter(within | Q(workspace=None, event=Event.BACKUP_RESTORED))
    return entries.exclude(event__in=_LASTING_EVENTS)


def changes_undone(part: Part, *, since: datetime) -> int:
    newer = changes_to(part).filter(created_at__gt=since)
    return newer.exclude(event__in=_REPEATED).count()


def _sum(differences: list[Difference]) -> Difference:
    return Difference(
        added=sum(one.added for one in differences),
        changed=sum(one.changed for one in differences),
        lost=sum(one.lost for one in differences),
    )
