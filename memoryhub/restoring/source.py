"""A backup as a restore reads it: verified, and in a scratch database where erasures can be replayed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.translation import gettext as _

from memoryhub.backups.copying import erasures_in_copies
from memoryhub.backups.databases import as_default, live_database, schema_of
from memoryhub.backups.failures import explained
from memoryhub.backups.file_format import Manifest
from memoryhub.backups.locking import exclusively
from memoryhub.backups.tables import latest_schema
from memoryhub.backups.verifying import reloaded
from memoryhub.erasure.ledger import LEDGER_NAME, Entry, add_to_ledger, known_entries, read_ledger
from memoryhub.erasure.replay import replay, replay_erasures
from memoryhub.errors import NotFound, Outdated, Unavailable
from memoryhub.models import Backup, Restore, Workspace
from memoryhub.restoring.preview import Part

Progress = Callable[[Restore.Stage], None]


def silently(_news: object) -> None:
    """For a caller that does not want to be told."""


class NewerData(Outdated):
    """The restore would undo changes, and nobody has agreed to that."""


@dataclass(frozen=True)
class Source:
    manifest: Manifest
    scratch: BaseDatabaseWrapper
    erasures: list[Entry]
    """Those of the ledgers inside the file, beside it, and beside the second copies."""
    ledger_missing: bool
    """The file is from elsewhere, and nothing tells what was erased there after it was saved."""

    def forget_the_erased(self) -> None:
        """The ledgers that came with the file become ours, and so speak for the live data too."""
        add_to_ledger(self.erasures)
        # This also puts the live database's own erasures back into a ledger that was lost.
        replay_erasures()
        with as_default(self.scratch):
            replay_erasures()

    def hide_the_erased(self) -> None:
        """The same effect on the scratch database, and none elsewhere: a look at a stranger's file erases nothing."""
        entries = [*known_entries(), *self.erasures]
        with as_default(self.scratch):
            replay(entries)

    def find(self, part: Part) -> Part:
        """The same part, with its workspace named by slug."""
        if not part.workspace:
            return part
        with as_default(self.scratch):
            names = dict(Workspace.objects.values_list("slug", "name"))
        asked = part.workspace.strip().casefold()
        slugs = [slug for slug in names if slug == asked] or [slug for slug in names if names[slug].casefold() == asked]
        if not slugs:
            message = _("The backup has no workspace “%(name)s”. It has: %(slugs)s.")
            raise NotFound(message % {"name": part.workspace, "slugs": ", ".join(names) or _("none")})
        return Part(workspace=slugs[0], memory_id=part.memory_id)

    def newer_data(self) -> NewerData:
        message = _("The live data has changes that are newer than this backup of %(time)s, or otherwise not in it.")
        return NewerData(message % {"time": f"{self.manifest.snapshot_at:%Y-%m-%d %H:%M:%S} UTC"})


@contextmanager
def opened(path: Path, progress: Progress, *, key: str = "") -> Iterator[Source]:
    """It still holds whatever was erased after the snapshot."""
    progress(Restore.Stage.VERIFYING)
    with exclusively(), reloaded(path, key=key) as (verification, scratch), explained(_("Cannot restore the backup")):
        if schema_of(live_database()).migrations != latest_schema().migrations:
            raise Unavailable(_("The database is not up to date; run `memoryhub migrate`, then restore."))
        manifest, beside = verification.manifest, path.parent / LEDGER_NAME
        plan = manifest.team and manifest.team.plan
        copied = erasures_in_copies(plan.copy_folder if plan else "")
        is_ours = Backup.objects.filter(snapshot_at=manifest.snapshot_at).exists()
        yield Source(
            manifest,
            scratch,
            erasures=[*verification.erasures, *read_ledger(beside), *(copied or ())],
            ledger_missing=not is_ours and not beside.is_file() and copied is None,
        )
