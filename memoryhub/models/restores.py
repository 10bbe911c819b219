from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.models.base import Attributed

# The longest name that common file systems allow.
FILE_NAME = 255


def uploads_folder() -> Path:
    return Path(settings.DATA_DIR, "restores")


class Restore(Attributed):
    """A restore that the owner began in the browser. It holds ids and counts, and never memory text."""

    class State(models.TextChoices):
        TO_PREVIEW = "to_preview"
        PREVIEWING = "previewing"
        PREVIEWED = "previewed"
        CONFIRMED = "confirmed"
        RESTORING = "restoring"
        DONE = "done"
        FAILED = "failed"

    class Stage(models.TextChoices):
        VERIFYING = "verifying", _("Verifying the backup")
        COMPARING = "comparing", _("Comparing it with the live data")
        SAVING = "saving", _("Making a safety backup")
        REPLACING = "replacing", _("Replacing the data")
        INDEXING = "indexing", _("Rebuilding the search index")

    AT_WORK = (State.PREVIEWING, State.RESTORING)

    file_name = models.CharField(max_length=FILE_NAME, help_text="In the backup folder, or as it was uploaded.")
    is_uploaded = models.BooleanField(default=False)
    workspace = models.CharField(max_length=limits.NAME, blank=True, help_text="A name or slug, if it is only one.")
    memory_id = models.UUIDField(null=True, blank=True, help_text="If it is only one.")
    state = models.CharField(max_length=16, choices=State, default=State.TO_PREVIEW)
    preview = models.JSONField(default=dict, blank=True, help_text="As `restoring.preview.Preview`.")
    error = models.TextField(blank=True)
    confirmed_at = models.DateTimeField(null=True, blank=True)
    # Not foreign keys: clean-up removes backups, and a later restore removes changesets.
    safety_backup_id = models.UUIDField(null=True, blank=True)
    changeset_id = models.UUIDField(null=True, blank=True)

    class Meta:
        ordering = ["-created_at", "-id"]

    @property
    def path(self) -> Path:
        if self.is_uploaded:
            return uploads_folder() / self.id.hex / "backup"
        return Path(settings.BACKUP_DIR, self.file_name)

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.TO_PREVIEW, self.State.CONFIRMED, *self.AT_WORK)
