from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.translation import gettext as _

from memoryhub.access import Author
from memoryhub.actions import audit
from memoryhub.actions.backups.create import back_up
from memoryhub.actions.backups.databases import live_database, schema_of
from memoryhub.actions.backups.failures import explained
from memoryhub.actions.backups.locking import sole_turn
from memoryhub.actions.backups.rows import load_tables, read_lines, tally_table
from memoryhub.actions.backups.tables import Loading, Schema, latest_schema
from memoryhub.actions.backups.verify import reloaded
from memoryhub.actions.indexing import rebuild_index
from memoryhub.archive import Manifest
from memoryhub.errors import Outdated, Unavailable
from memoryhub.models import AuditEntry, Backup, Workspace
from memoryhub.vocabulary import Event


@dataclass(frozen=True)
class Restoration:
    manifest: Manifest
    # None if the store had no workspace, and so nothing to lose.
    safety_backup: Backup | None


def restore_backup(*, author: Author, path: Path, overwrite_newer: bool = False) -> Restoration:
    """Replaces the live data with the file's, all or nothing. Raises `Outdated` if changes would be lost unasked."""
    with sole_turn(), reloaded(path) as (verification, scratch), explained(_("Cannot restore the backup")):
        live, schema = live_database(), latest_schema()
        if schema_of(live).migrations != schema.migrations:
            raise Unavailable(_("The database is not up to date; run `memoryhub migrate`, then restore."))
        safety_backup = None
        try:
            with transaction.atomic():
                _keep_writers_out(live)
                if not overwrite_newer:
                    _refuse_to_lose_changes(live, scratch, schema, verification.manifest.snapshot_at)
                # Taken while writers are out, so that no write falls between it and the restore.
                if Workspace.objects.exists():
                    safety_backup = back_up(author=author, trigger=Backup.Trigger.BEFORE_RESTORE)
                load_tables(live, schema.tables, lambda table: read_lines(scratch, table))
                for workspace in Workspace.objects.all():
                    rebuild_index(workspace)
                audit.record(author, Event.BACKUP_RESTORED)
        except BaseException:
            # Its file is still there, but the rollback took its entry in the catalogue.
            if safety_backup:
                with suppress(DatabaseError):
                    safety_backup.save()
            raise
    return Restoration(verification.manifest, safety_backup)


def _keep_writers_out(live: BaseDatabaseWrapper) -> None:
    """On SQLite, beginning the transaction has done that already."""
    if live.vendor == "postgresql":
        # Every writer locks its workspace's row first. This also holds back new workspaces, and lets readers in.
        with live.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {live.ops.quote_name(Workspace._meta.db_table)} IN EXCLUSIVE MODE")


def _refuse_to_lose_changes(
    live: BaseDatabaseWrapper, scratch: BaseDatabaseWrapper, schema: Schema, snapshot_at: datetime
) -> None:
    """Goes by content: a write that was under way during the snapshot is older than it by the clock, yet not in it."""
    replaced = [table for table in schema.tables if table.loading is Loading.REPLACE]
    holds_rows = any(table.model._base_manager.exists() for table in replaced)
    rows_changed = holds_rows and any(tally_table(live, table) != tally_table(scratch, table) for table in replaced)
    if rows_changed or AuditEntry.objects.filter(event=Event.POLICY_CHANGED, created_at__gt=snapshot_at).exists():
        message = _("The live data has changes that are newer than this backup of %(time)s, or otherwise not in it.")
        raise Outdated(message % {"time": f"{snapshot_at:%Y-%m-%d %H:%M:%S} UTC"})
