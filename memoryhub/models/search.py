from django.db import models
from django.db.models import Q

from memoryhub import limits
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
    digest = models.CharField(max_length=32, blank=True, help_text="Of the text that its vector is made from.")

    # For turns.
    conversation_id = models.UUIDField(null=True, blank=True)
    position = models.PositiveIntegerField(default=0)
    speaker = models.CharField(max_length=limits.LABEL, blank=True)
    at = models.DateTimeField(null=True, blank=True)

    # The lines that it waits in.
    awaits_comparison = models.BooleanField(default=False)
    awaits_embedding = models.BooleanField(default=False)
    awaits_judging = models.BooleanField(default=False)
    awaits_rejudging = models.BooleanField(default=False, help_text="The judge turns to it when nothing new waits.")

    class Meta:
        verbose_name_plural = "search entries"
        indexes = [
            models.Index(fields=["workspace", "user_id", "id"], name="entry_by_user"),
            # Wider than the partial ones below, or SQLite would take it in their place.
            models.Index(fields=["workspace", "id", "user_id", "tier"], name="entry_by_workspace"),
            models.Index(fields=["workspace", "id"], condition=Q(awaits_comparison=True), name="entry_to_compare"),
            models.Index(fields=["workspace", "id"], condition=Q(awaits_embedding=True), name="entry_to_embed"),
            models.Index(fields=["workspace", "id"], condition=Q(awaits_judging=True), name="entry_to_judge"),
            models.Index(fields=["workspace", "id"], condition=Q(awaits_rejudging=True), name="entry_to_rejudge"),
        ]

    def __str__(self) -> str:
        return str(self.item_id)


class Embedding(models.Model):
    """The vector of one memory or turn. Like an entry it is derived, and replaced rather than changed."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="embeddings", db_index=False)
    item_id = models.UUIDField(unique=True)
    user_id = models.CharField(max_length=limits.LABEL, blank=True)
    archive = models.BooleanField()
    space = models.TextField(help_text="The model that made it.")
    digest = models.CharField(max_length=32)
    vector = models.BinaryField(help_text="Little-endian float32, of length one.")

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "user_id", "id"], name="embedding_by_user"),
            models.Index(fields=["workspace", "id"], name="embedding_by_workspace"),
        ]

    def __str__(self) -> str:
        return str(self.item_id)
