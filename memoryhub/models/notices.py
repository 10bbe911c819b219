from datetime import datetime

from django.db import models

from memoryhub import limits
from memoryhub.models.base import Record
from memoryhub.models.workspaces import Workspace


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
