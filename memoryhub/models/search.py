from typing import Self

from django.db import models
from django.db.models import F, Q

from memoryhub import limits
from memoryhub.models import labels
from memoryhub.models.base import Record, Scoped
from memoryhub.models.memories import Memory
from memoryhub.models.workspaces import Workspace
from memoryhub.vocabulary import Method


class SearchEntry(Scoped):
    """The analysed words of one memory or turn. Derived: `search.entries` can rebuild every row.

    A change replaces the row, so it gets a higher id. Writers take turns within a workspace, so an index in
    memory catches up with other processes by reading the rows above the last id that it saw.
    """

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="search_entries", db_index=False)
    item_id = models.UUIDField(unique=True)
    tier = models.CharField(max_length=16, choices=labels.tiers)
    terms = models.TextField(blank=True, help_text="Distinct terms, each with a space on both sides.")
    searchable = models.BooleanField()
    demoted = models.BooleanField(default=False)
    valid_from = models.DateTimeField(null=True, blank=True)
    valid_until = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    digest = models.CharField(max_length=32, blank=True, help_text="Of the text that its vector is made from.")

    # For turns.
    conversation_id = models.UUIDField(null=True, blank=True)
    position = models.PositiveIntegerField(default=0)
    speaker = models.CharField(max_length=limits.LABEL, blank=True)
    at = models.DateTimeField(null=True, blank=True, help_text="On the speaker's clock, read as UTC.")

    # The queues that it waits in.
    awaits_comparison = models.BooleanField(default=False)
    awaits_embedding = models.BooleanField(default=False)
    awaits_judging = models.BooleanField(default=False)
    awaits_rejudging = models.BooleanField(default=False, help_text="The judge turns to it when nothing new waits.")
    embedding_failed = models.BooleanField(default=False, help_text="The judge does not wait for its vector.")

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


class Judgement(Record):
    """What a judge said of two texts. It is backed up, since judging a large store again takes hours."""

    key = models.CharField(max_length=32, db_index=True, help_text="Of the workspace, the judge and the two texts.")
    older = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    newer = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    rule = models.CharField(max_length=40, blank=True, help_text="Which judge it was.")
    scores = models.JSONField(default=list, blank=True, help_text="For each relation. Empty if it gave no answer.")

    class Meta:
        indexes = [models.Index(fields=["created_at"], condition=Q(rule=Method.CHAT.value), name="judgement_by_chat")]


class UnsurePairQuerySet(models.QuerySet["UnsurePair"]):
    def current(self) -> Self:
        return self.filter(older__version=F("older_version"), newer__version=F("newer_version"))


class UnsurePair(Record):
    """Two memories that the judge could neither pass nor call a sure conflict. Derived, like a search entry."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="unsure_pairs")
    # Unconstrained, so that a restore can replace the memories first.
    older = models.ForeignKey(Memory, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    newer = models.ForeignKey(Memory, models.DO_NOTHING, db_constraint=False, related_name="+")
    older_version = models.PositiveIntegerField()
    newer_version = models.PositiveIntegerField()
    conflict = models.FloatField(help_text="The confidence that they conflict; 0 if they seem to say the same.")
    is_read = models.BooleanField(default=False, help_text="An agent has been through it.")

    objects = UnsurePairQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["older", "newer", "older_version", "newer_version"], name="one_row_per_pair"
            )
        ]
