"""The places that hold second copies: a folder that the owner chose, and a bucket."""

from pathlib import Path
from typing import Protocol

from django.conf import settings

from memoryhub.backups.bucket import Bucket
from memoryhub.backups.folder import Folder
from memoryhub.models import BackupPlan


class Place(Protocol):
    """Each method raises a refusal that names the place, if it cannot be reached."""

    @property
    def address(self) -> str:
        """A path or a URL, by which the catalogue and the pages know it."""

    def names(self) -> set[str]: ...

    def put(self, name: str, path: Path) -> None:
        """Replaces the file in one step, then reads all of it back."""

    def fetch(self, name: str, path: Path) -> bool:
        """Writes the file to `path`. False if there is none of that name."""

    def remove(self, name: str) -> None: ...


def places_of(plan: BackupPlan) -> list[Place]:
    """Those that get new copies."""
    return [place for address in plan.copy_addresses if (place := place_at(address))]


def place_at(address: str) -> Place | None:
    """None for a bucket that is not the one in the settings, since its keys are not known."""
    if settings.BACKUP_BUCKET and address == settings.BACKUP_BUCKET.address:
        return Bucket(settings.BACKUP_BUCKET)
    return None if "://" in address else Folder(Path(address))
