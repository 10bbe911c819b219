from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.models.base import Attributed


class TableCount(NamedTuple):
    name: str
    expected: int
    reloaded: int | None


class Backup(Attributed):
    """One attempt to back up, and what its verification found. Only a verified one leaves a file."""

    class Trigger(models.TextChoices):
        SCHEDULED = "scheduled", _("Scheduled")
        MANUAL = "manual", _("Manual")
        BEFORE_RESTORE = "before_restore", _("Before a restore")

    class State(models.TextChoices):
        RUNNING = "running", _("Running")
        VERIFIED = "verified", _("Verified")
        FAILED = "failed", _("Failed")

    file_name = models.CharField(max_length=limits.LABEL)
    size = models.PositiveBigIntegerField(default=0, help_text="In bytes.")
    trigger = models.CharField(max_length=24, choices=Trigger)
    state = models.CharField(max_length=16, choices=State, default=State.RUNNING)
    error = models.TextField(blank=True)
    snapshot_at = models.DateTimeField(null=True, blank=True)
    verified_at = models.DateTimeField(null=True, blank=True)
    expected_counts = models.JSONField(default=dict, blank=True, help_text="Rows per table in the snapshot.")
    reloaded_counts = models.JSONField(default=dict, blank=True, help_text="Rows per table in the scratch database.")

    class Meta:
        ordering = ["-created_at", "-id"]

    @property
    def path(self) -> Path:
        return Path(settings.BACKUP_DIR, self.file_name)

    @property
    def has_file(self) -> bool:
        return self.path.is_file()

    @property
    def memory_count(self) -> int:
        return int(self.expected_counts.get("memories", 0))

    @property
    def tables(self) -> list[TableCount]:
        expected = sorted(self.expected_counts.items())
        return [TableCount(name, rows, self.reloaded_counts.get(name)) for name, rows in expected]

    def fell_sharply_from(self, earlier: "Backup") -> bool:
        """A wiped store verifies perfectly, so only its count gives it away."""
        return self.memory_count < earlier.memory_count / 2


class BackupCheck(Attributed):
    pass


class BackupPlan(models.Model):
    pass
