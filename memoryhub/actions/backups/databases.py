"""The two connections that a backup opens beside the live one: a snapshot to read, and a scratch database to prove."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils.translation import gettext as _

from memoryhub.actions.backups.tables import Schema, UnknownMigration, schema_at
from memoryhub.errors import Unavailable

_SCRATCH_PREFIX = "memoryhub-scratch-"
_BEGIN_SNAPSHOT = {
    # Django's own transactions are IMMEDIATE, which would keep writers out.
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


def live_database() -> BaseDatabaseWrapper:
    return connections[DEFAULT_DB_ALIAS]


@contextmanager
def snapshot_database() -> Iterator[BaseDatabaseWrapper]:
    """Sees the live data as it stands at the first read, whatever is written afterwards."""
    with closing(live_database().copy()) as snapshot:
        with snapshot.cursor() as cursor:
            cursor.execute(_BEGIN_SNAPSHOT[snapshot.vendor])
        yield snapshot


@contextmanager
def scratch_database() -> Iterator[BaseDatabaseWrapper]:
    """An empty database of the live one's engine. Needs a turn."""
    scratch = live_database().copy()
    options = scratch.settings_dict["OPTIONS"]
    with ExitStack() as stack:
        if scratch.vendor == "postgresql":
            # The session's temporary schema needs no CREATEDB, and the server drops it even if we are killed.
            options["options"] = f"{options.get('options', '')} -c search_path=pg_temp"
        else:
            folder = stack.enter_context(TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=settings.DATA_DIR))
            scratch.settings_dict["NAME"] = Path(folder, "scratch.sqlite3")
            options["init_command"] = "PRAGMA synchronous=OFF; PRAGMA cache_size=-32000"
        stack.callback(scratch.close)
        # A connection pooler may drop the search path, and the live tables would then be overwritten.
        if scratch.introspection.table_names():
            raise Unavailable(_("Cannot get an empty scratch database; connect to PostgreSQL without a pooler."))
        yield scratch


def remove_scratch_files() -> None:
    for folder in settings.DATA_DIR.glob(f"{_SCRATCH_PREFIX}*"):
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def as_default(connection: BaseDatabaseWrapper) -> Iterator[None]:
    """Points this thread's ORM at the connection. A data migration that names no database then spares the live one."""
    previous = connections[DEFAULT_DB_ALIAS]
    connections[DEFAULT_DB_ALIAS] = connection
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS] = previous


def create_tables(connection: BaseDatabaseWrapper, schema: Schema) -> None:
    """Every table, backed up or not. Much quicker than `migrate`, but leaves nothing to migrate further."""
    with as_default(connection), connection.schema_editor() as editor:
        for model in schema.models:
            # A many-to-many table comes with its model.
            if not model._meta.auto_created:
                editor.create_model(model)


def migrate(connection: BaseDatabaseWrapper, schema: Schema) -> None:
    with as_default(connection):
        MigrationExecutor(connection).migrate(list(schema.migrations))


def schema_of(connection: BaseDatabaseWrapper) -> Schema:
    with as_default(connection):
        applied = MigrationRecorder(connection).applied_migrations()
    try:
        return schema_at(tuple(applied))
    except UnknownMigration as unknown:
        message = _("The database has the migration %(name)s, which this memoryhub does not know; upgrade memoryhub.")
        raise Unavailable(message % {"name": unknown}) from unknown
