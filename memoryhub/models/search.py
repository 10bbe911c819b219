from django.db import models
from django.db.models import Q

from memoryhub.models import labels
from memoryhub.models.base import Scoped
from memoryhub.models.workspaces import Workspace


class SearchEntry(Scoped):
    """The analysed words of one memory or turn. Derived: `actions.indexing` can rebuild every row.

    A change replaces the row, so it gets a higher id. Writers take turns within a workspace, so an index in
    memory catches up with other processes by reading the rows above the last id that it saw.
    """

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="search_entries", db_index=False)
    item_id = models.UUIDField(unique=True)
    tier = models.CharField(max_length=16, choices=labels.tiers)
    terms = models.TextField(blank=True, help_text="Distinct terms, each with a space on both sides.")
    searchable = models.BooleanField()
    demoted = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    awaits_comparison = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "search entries"
        indexes = [
            models.Index(fields=["workspace", "user_id", "id"], name="entry_by_user"),
            models.Index(fields=["workspace", "id"], condition=Q(awaits_comparison=True), name="entry_to_compare"),
        ]

    def __str__(self) -> str:
        return str(self.item_id)
