"""Writes and proves a backup's file. Nothing here touches the catalogue, which may be at an older schema."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import __version__
from memoryhub.backups.databases import as_default, schema_of, snapshot_database
from memoryhub.backups.encryption import encrypting
from memoryhub.backups.failures import explained
from memoryhub.backups.file import BackupWriter
from memoryhub.backups.file_format import SUFFIX, Manifest
from memoryhub.backups.locking import PARTIAL_SUFFIX
from memoryhub.backups.progress import Meter, Stage
from memoryhub.backups.rows import read_lines
from memoryhub.backups.tables import Schema
from memoryhub.backups.team import read_team
from memoryhub.backups.verifying import reloaded
from memoryhub.core.access import Author
from memoryhub.core.disk import checksum_of, sync_folder
from memoryhub.erasure.ledger import erased_until
from memoryhub.models import Backup, Memory
from memoryhub.models.backups import ENCRYPTED_SUFFIX
from memoryhub.vocabulary import Status


def new_backup(*, author: Author, trigger: Backup.Trigger) -> Backup:
    backup = Backup(trigger=trigger, **author.stamp())
    suffix = SUFFIX + ENCRYPTED_SUFFIX if settings.BACKUPS_ARE_ENCRYPTED else SUFFIX
    backup.file_name = f"memoryhub-{backup.created_at:%Y%m%d-%H%M%S}-{backup.id.hex[-6:]}{suffix}"
    return backup


def store_snapshot(backup: Backup) -> None:
    """Fills the record in, but does not save it. Needs the backup lock."""
    with partial_file(backup) as partial:
        with snapshot_database() as snapshot:
            write_file(backup, partial, snapshot, schema_of(snapshot), snapshot_at=timezone.now())
        prove_file(backup, partial)
        publish(backup, partial)
    backup.state = Backup.State.VERIFIED


@contextmanager
def partial_file(backup: Backup) -> Iterator[Path]:
    """The file gets its name last, so whatever bears the name of a backup has been verified."""
    partial = backup.path.with_name(backup.file_name + PARTIAL_SUFFIX)
    with explained(_("Cannot write a backup to %(folder)s") % {"folder": partial.parent}):
        partial.parent.mkdir(mode=0o700, exist_ok=True)
        partial.touch(mode=0o600, exist_ok=False)
        try:
            yield partial
        finally:
            partial.unlink(missing_ok=True)


def write_file(
    backup: Backup, partial: Path, source: BaseDatabaseWrapper, schema: Schema, *, snapshot_at: datetime
) -> None:
    with partial.open("wb") as file:
        with encrypting(file) if backup.is_encrypted else nullcontext(file) as plain:
            manifest = _write_tables(BackupWriter(plain), source, schema, snapshot_at)
        file.flush()
        os.fsync(file.fileno())
    backup.size, backup.checksum = partial.stat().st_size, checksum_of(partial)
    backup.snapshot_at, backup.expected_counts = snapshot_at, manifest.counts


def prove_file(backup: Backup, partial: Path) -> None:
    with reloaded(partial) as (verification, scratch), as_default(scratch):
        backup.erased_until = erased_until(verification.manifest.snapshot_at)
        backup.deleted_memories = Memory.objects.filter(status=Status.DELETED).count()
    backup.reloaded_counts, backup.recalls = verification.counts, verification.recalls
    backup.verified_at = timezone.now()


def publish(backup: Backup, partial: Path) -> None:
    partial.replace(backup.path)
    sync_folder(backup.path.parent)


def _write_tables(writer: BackupWriter, source: BaseDatabaseWrapper, schema: Schema, snapshot_at: datetime) -> Manifest:
    with as_default(source):
        meter = Meter(Stage.WRITING, sum(table.model._base_manager.count() for table in schema.tables))
        team = read_team(schema)
    sections = []
    for table in schema.tables:
        with closing(meter.counting(read_lines(source, table))) as lines:
            sections.append(writer.add_table(table=table.name, label=table.label, columns=table.columns, lines=lines))
    manifest = Manifest(
        written_by=f"memoryhub {__version__}",
        snapshot_at=snapshot_at,
        migrations=schema.migrations,
        sections=tuple(sections),
        team=team,
    )
    writer.seal(manifest)
    return manifest
