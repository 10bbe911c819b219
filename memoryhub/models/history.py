from django.db import models

from memoryhub import limits
from memoryhub.models import labels
from memoryhub.models.base import Attributed
from memoryhub.models.workspaces import Workspace
from memoryhub.vocabulary import Event


class AuditEntry(Attributed):
    """Who did what to which ids. It holds no memory text, so erasure need not chase it."""

    workspace = models.ForeignKey(
        Workspace, models.PROTECT, null=True, blank=True, related_name="audit_entries", db_index=False
    )
    event = models.CharField(max_length=40, choices=labels.events)
    ids = models.JSONField(default=list, blank=True)

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["workspace", "created_at", "id"], name="audit_by_time"),
            models.Index(fields=["workspace", "event", "created_at", "id"], name="audit_by_event"),
            models.Index(fields=["workspace", "actor_name", "created_at", "id"], name="audit_by_actor"),
            models.Index(fields=["workspace", "actor_name", "event", "created_at", "id"], name="audit_by_both"),
        ]


class Changeset(Attributed):
    """Versions and signals that were made together and are undone together."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="changesets")
    event = models.CharField(max_length=40, choices=labels.events)
    undone_at = models.DateTimeField(null=True, blank=True)
    batch_id = models.UUIDField(null=True, blank=True, db_index=True, help_text="Set if it was decided in bulk.")
    removals = models.PositiveIntegerField(default=0, help_text="How much of others' work an agent took away in it.")
    rewound_to = models.DateTimeField(null=True, blank=True, help_text="The moment that a rollback went back to.")
    rewound_agent = models.CharField(max_length=limits.LABEL, blank=True, help_text="Set if it took one agent alone.")

    class Meta:
        indexes = [
            models.Index(
                fields=["workspace", "actor_name", "created_at"],
                condition=models.Q(removals__gt=0),
                name="changeset_removals",
            ),
            models.Index(
                fields=["workspace", "id"],
                condition=models.Q(event=Event.MEMORY_REWOUND.value),
                name="changeset_rewinds",
            ),
        ]
