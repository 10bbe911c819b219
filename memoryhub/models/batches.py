from django.db import models

from memoryhub import limits
from memoryhub.models.base import Attributed
from memoryhub.models.workspaces import Workspace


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
