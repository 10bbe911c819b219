"""What housekeeping leaves for the pages: figures, notices and an index of the audit log."""

from datetime import datetime

from django.db import models

from memoryhub import limits
from memoryhub.models.base import Record
from memoryhub.models.history import AuditEntry
from memoryhub.models.workspaces import Workspace


class Census(models.Model):
    """A workspace's figures, as they were last counted."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, primary_key=True, related_name="+")
    taken_at = models.DateTimeField()
    index_epoch = models.UUIDField(help_text="The workspace's at the time. A restore changes that.")
    figures = models.JSONField(help_text="As `reports.census.Figures`.")
    scores = models.BinaryField(null=True, help_text="As `reports.score_table.ScoreTable`, for a large store.")

    class Meta:
        verbose_name_plural = "censuses"

    def __str__(self) -> str:
        return str(self.workspace_id)


class AuditMention(models.Model):
    """One of an audit entry's ids, where an index can reach it."""

    entry = models.ForeignKey(AuditEntry, models.CASCADE, related_name="mentions", db_index=False)
    subject_id = models.UUIDField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["entry", "subject_id"], name="one_mention_per_id")]

    def __str__(self) -> str:
        return str(self.subject_id)


class Notice(Record):
    """Something that reviewers should know, with nothing to decide. It holds no memory text."""

    class Kind(models.TextChoices):
        DRIFT = "drift"
        BURST = "burst"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="notices")
    kind = models.CharField(max_length=16, choices=Kind)
    subject = models.CharField(max_length=limits.LABEL, help_text="Who it is about, such as an agent.")
    details = models.JSONField(default=dict, blank=True)
    dismissed_at = models.DateTimeField(null=True, blank=True)

    @property
    def since(self) -> datetime:
        return datetime.fromisoformat(self.details["since"])
