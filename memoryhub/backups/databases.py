"""The two connections that a backup opens beside the live one: a snapshot to read, and a scratch database to prove."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils.translation import gettext as _

from memoryhub.backups.tables import Schema, UnknownMigration, schema_at
from memoryhub.errors import Unavailable

_SCRATCH_PREFIX = "memoryhub-scratch-"
# With an exclusive lock and a journal that is only truncated, SQLite opens both of its files once, at the first write.
_SCRATCH_PRAGMAS = "locking_mode=EXCLUSIVE journal_mode=TRUNCATE synchronous=OFF cache_size=-32000 user_version=1"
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
    """An empty database of the live one's engine. Needs the backup lock."""
    scratch = live_database().copy()
    connected = _in_temporary_schema if scratch.vendor == "postgresql" else _in_nameless_file
    with connected(scratch):
        # A connection pooler may drop the search path, and the live tables would then be overwritten.
        if scratch.introspection.table_names():
            raise Unavailable(_("Cannot get an empty scratch database; connect to PostgreSQL without a pooler."))
        yield scratch


@contextmanager
def _in_temporary_schema(scratch: BaseDatabaseWrapper) -> Iterator[None]:
    """The session's temporary schema needs no CREATEDB, and the server drops it even if we are killed."""
    options = scratch.settings_dict["OPTIONS"]
    options["options"] = f"{options.get('options', '')} -c search_path=pg_temp -c temp_buffers=64MB"
    with closing(scratch):
        yield


@contextmanager
def _in_nameless_file(scratch: BaseDatabaseWrapper) -> Iterator[None]:
    """In the data folder, since SQLite's own temporary databases may land in RAM or on an unprotected disk."""
    with TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=settings.DATA_DIR) as folder, closing(scratch):
        scratch.settings_dict["NAME"] = Path(folder, "scratch.sqlite3")
        scratch.settings_dict["OPTIONS"]["init_command"] = ";".join(f"PRAGMA {one}" for one in _SCRATCH_PRAGMAS.split())
        scratch.ensure_connection()
        # The kernel then frees them however we end. Windows cannot unlink open files, and Apple's SQLite objects.
        if sys.platform == "linux":
            shutil.rmtree(folder)
        yield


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


@contextmanager
def new_tables(connection: BaseDatabaseWrapper, schema: Schema) -> Iterator[None]:
    """Every table, backed up or not. Much quicker than `migrate`, but leaves nothing to migrate further.

    The block fills them, in a transaction. Indexes and references come after it, which is quicker than row by row.
    """
    with as_default(connection):
        with connection.schema_editor() as editor:
            for model in schema.models:
                # A many-to-many table comes with its model.
                if not model._meta.auto_created:
                    editor.create_model(model)
            # The block stays outside the editor, which on SQLite would blame any failure on the missing rows.
            afterwards, editor.deferred_sql = editor.deferred_sql, []
        with connection.constraint_checks_disabled(), transaction.atomic():
            yield
        with connection.schema_editor() as editor:
            editor.deferred_sql += afterwards


def migrate(connection: BaseDatabaseWrapper, schema: Schema) -> None:
    with as_default(connection):
        executor, targets = MigrationExecutor(connection), list(schema.migrations)
        if any(target not in executor.loader.graph.nodes for target in targets):
            # The way to or from the middle of a squash leads through the migrations that it replaces.
            squashes = executor.loader.replacements
            targets = [squashes[target].replaces[-1] if target in squashes else target for target in targets]
            executor.loader = MigrationLoader(connection, replace_migrations=False)
        executor.migrate(targets)


def schema_of(connection: BaseDatabaseWrapper) -> Schema:
    with as_default(connection):
        applied = MigrationRecorder(connection).applied_migrations()
    try:
        return schema_at(tuple(applied))
    except UnknownMigration as unknown:
        message = _("The database has the migration %(name)s, which this memoryhub does not know; upgrade memoryhub.")
        raise Unavailable(message % {"name": unknown}) from unknown
