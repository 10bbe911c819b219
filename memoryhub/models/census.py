"""What housekeeping works out ahead, so that no page has to scan. It is all derived, and in no backup."""

from django.db import models

from memoryhub.models.history import AuditEntry
from memoryhub.models.workspaces import Workspace


class Census(models.Model):
    """A workspace's figures, as they were last counted."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, primary_key=True, related_name="+")
    taken_at = models.DateTimeField()
    index_epoch = models.UUIDField(help_text="The workspace's at the time. A restore changes that.")
    figures = models.JSONField(help_text="As `queries.census.Figures`.")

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
