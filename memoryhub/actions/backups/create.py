import os
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from django.db import Error as DatabaseError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import __version__
from memoryhub.access import SCHEDULE, Author
from memoryhub.actions import audit, jobs
from memoryhub.actions.backups.databases import as_default, schema_of, snapshot_database
from memoryhub.actions.backups.failures import cause_of, explained
from memoryhub.actions.backups.locking import PARTIAL_SUFFIX, sole_turn
from memoryhub.actions.backups.retention import remove_old_backups
from memoryhub.actions.backups.rows import read_lines
from memoryhub.actions.backups.verify import Mismatch, reloaded
from memoryhub.actions.ledger import erased_until
from memoryhub.archive import SUFFIX, ArchiveWriter, Manifest
from memoryhub.errors import Refusal
from memoryhub.models import Backup
from memoryhub.vocabulary import ActorKind, Event, JobKind


def request_backup(*, author: Author) -> None:
    jobs.enqueue(JobKind.BACKUP, author.name)


def run_backup_job(key: str) -> None:
    """The key is the name of the person who asked; the schedule's is empty."""
    if key:
        create_backup(author=Author(kind=ActorKind.MEMBER, name=key), trigger=Backup.Trigger.MANUAL)
    else:
        create_backup(author=SCHEDULE, trigger=Backup.Trigger.SCHEDULED)


def create_backup(*, author: Author, trigger: Backup.Trigger) -> Backup:
    """Returns a verified backup. A failure is noted in the catalogue, leaves no file, and is raised."""
    with sole_turn():
        backup = back_up(author=author, trigger=trigger)
        remove_old_backups()
    return backup


def back_up(*, author: Author, trigger: Backup.Trigger) -> Backup:
    """Needs a turn, and cleans up nothing."""
    backup = Backup(trigger=trigger, **author.stamp())
    backup.file_name = f"memoryhub-{backup.created_at:%Y%m%d-%H%M%S}-{backup.id.hex[-6:]}{SUFFIX}"
    backup.save()
    try:
        with explained(_("Cannot write a backup to %(folder)s") % {"folder": backup.path.parent}):
            _write_verify_and_publish(backup)
        with transaction.atomic():
            backup.state, backup.verified_at = Backup.State.VERIFIED, timezone.now()
            backup.save()
            audit.record(author, Event.BACKUP_CREATED, ids=[backup.id])
    except Exception as error:
        _note_failure(backup, error)
        raise
    return backup


def _write_verify_and_publish(backup: Backup) -> None:
    """The file gets its name last, so whatever bears the name of a backup has been verified."""
    partial = backup.path.with_name(backup.file_name + PARTIAL_SUFFIX)
    partial.parent.mkdir(mode=0o700, exist_ok=True)
    partial.touch(mode=0o600, exist_ok=False)
    try:
        with partial.open("wb") as file:
            manifest = _write_snapshot(file)
            file.flush()
            os.fsync(file.fileno())
        backup.size = partial.stat().st_size
        backup.snapshot_at, backup.expected_counts = manifest.snapshot_at, manifest.counts
        with reloaded(partial) as (verification, scratch), as_default(scratch):
            backup.erased_until = erased_until(manifest.snapshot_at)
            backup.reloaded_counts = verification.counts
        partial.rename(backup.path)
        _sync_folder(backup.path.parent)
    finally:
        partial.unlink(missing_ok=True)


def _write_snapshot(file: BinaryIO) -> Manifest:
    writer = ArchiveWriter(file)
    sections = []
    with snapshot_database() as snapshot:
        snapshot_at = timezone.now()
        schema = schema_of(snapshot)
        for table in schema.tables:
            with closing(read_lines(snapshot, table)) as lines:
                sections.append(
                    writer.add_table(table=table.name, label=table.label, columns=table.columns, lines=lines)
                )
    manifest = Manifest(
        written_by=f"memoryhub {__version__}",
        snapshot_at=snapshot_at,
        migrations=schema.migrations,
        sections=tuple(sections),
    )
    writer.seal(manifest)
    return manifest


def _sync_folder(folder: Path) -> None:
    """Makes a rename survive a power cut. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _note_failure(backup: Backup, error: Exception) -> None:
    backup.state, backup.verified_at = Backup.State.FAILED, None
    backup.error = str(error) if isinstance(error, Refusal) else cause_of(error)
    if isinstance(error, Mismatch):
        backup.reloaded_counts = error.counts
    with suppress(OSError):
        backup.path.unlink()
    # If the database is what failed, the row stays unfinished, and reads as interrupted.
    with suppress(DatabaseError):
        backup.save()
