"""What a workspace's memories said before they were edited, which a file from before must not bring back."""

from datetime import datetime

from django.db.models import F, OuterRef, Subquery

from memoryhub.models import Memory, Version, Workspace
from memoryhub.models.memories import CONTENT_FIELDS
from memoryhub.vocabulary import Event

# A change to one of these gives a memory another key.
TELLING = ("text", "applies_when", "user_id", "agent_id", "run_id", "kind", "tier")
# Imprints tell what imports changed, and what an undo took back may come again.
BY_IMPORTS = (Event.MEMORY_IMPORTED, Event.IMPORT_UNDONE)


class FormerWords:
    """Versions have no key to look up, so one pass over the files reads the edits once."""

    def __init__(self, workspace: Workspace) -> None:
        following = Version.objects.filter(memory=OuterRef("memory"), number=OuterRef("number") + 1)
        edits = following.exclude(event__in=BY_IMPORTS).exclude(**{name: OuterRef(name) for name in TELLING})
        past = Version.objects.filter(
            memory__workspace=workspace, memory__version__gt=1, number__lt=F("memory__version")
        )
        edited = past.annotate(edited_at=Subquery(edits.values("created_at"))).filter(edited_at__isnull=False)
        self._edited_at: dict[str, datetime] = {}
        for edited_at, *values in edited.order_by("edited_at").values_list("edited_at", *CONTENT_FIELDS).iterator():
            self._edited_at[Version(**dict(zip(CONTENT_FIELDS, values, strict=True))).key()] = edited_at

    def outdate(self, memory: Memory, said_at: datetime | None) -> bool:
        """Words that a file dates after the edit have been told again."""
        edited_at = self._edited_at.get(memory.repeat_key)
        return edited_at is not None and (said_at is None or said_at <= edited_at)
