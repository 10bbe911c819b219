"""Bringing the schema up to date, which every command does first."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.core.management.commands.migrate import Command as DjangoMigrate
from django.db import connection
from filelock import FileLock

from memoryhub.actions.backups.migrating import back_up_before_migration, catalogue_waiting_backups
from memoryhub.errors import Unavailable
from memoryhub.queries.schema import Schema, schema_state

MIGRATION_LOCK = 0x6D68_0001


def migrate() -> None:
    """Brings the database up to date, after a backup if it holds data."""
    with migration_turn():
        if has_pending_migrations():
            back_up_before_migration()
            call_command(DjangoMigrate(), verbosity=0, interactive=False, skip_checks=True)
        catalogue_waiting_backups()


@contextmanager
def migration_turn() -> Iterator[None]:
    """Processes that start together take turns."""
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if connection.vendor != "postgresql" or not has_pending_migrations():
            yield
            return
        # For processes on other machines. Closing the connection releases it.
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            connection.close()


def has_pending_migrations() -> bool:
    state = schema_state()
    if state == Schema.NEWER:
        raise Unavailable("The database was written by a newer memoryhub. Upgrade this installation.")
    return state == Schema.OLDER
