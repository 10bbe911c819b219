from django.db import models

from memoryhub.models.base import Attributed
from memoryhub.models.workspaces import Workspace


class Erasure(Attributed):
    """An entry of the ledger that has been carried out on this data. It shares that entry's id, time and actor."""

    COUNTED = ("memories", "conversations", "turns", "signals")

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="erasures")
    since = models.DateTimeField(help_text="When the oldest of what it erased was stored.")
    targets = models.JSONField(help_text="As `archive.ledger.Targets`: ids and digests, never content.")

    class Meta:
        ordering = ["-created_at", "-id"]

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(self.targets.get(name, ())) for name in self.COUNTED}
