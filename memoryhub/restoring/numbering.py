"""A version number that was read before a restore must never come to mean other words."""

from datetime import UTC, datetime

from django.db.models import Max
from django.db.models.functions import Greatest
from django.utils import timezone

from memoryhub.backups.databases import as_default
from memoryhub.models import Backup, Workspace
from memoryhub.restoring.source import Source

# The seconds since then fit an integer column until 2094.
EPOCH = datetime(2026, 1, 1, tzinfo=UTC)


def raise_floors(source: Source, slug: str) -> None:
    """Makes the scratch database's next versions come after every number that a client can have read."""
    live, unseen = _highest_numbers(slug), highest_unseen(source)
    with as_default(source.scratch):
        for key, number in _highest_numbers(slug).items():
            Workspace.objects.filter(pk=key).update(version_floor=max(number, live.get(key, 0), unseen))


def highest_unseen(source: Source) -> int:
    """Nobody here knows how far another machine went after its backup. No memory keeps up an edit a second, though."""
    if Backup.objects.filter(snapshot_at=source.manifest.snapshot_at).exists():
        return 0
    return max(int((timezone.now() - EPOCH).total_seconds()), 0)


def _highest_numbers(slug: str) -> dict[str, int]:
    workspaces = Workspace.objects.filter(slug=slug) if slug else Workspace.objects.all()
    highest = Greatest("version_floor", Max("memories__version", default=0))
    return dict(workspaces.annotate(highest=highest).values_list("slug", "highest"))
