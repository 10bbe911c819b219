"""The PostgreSQL side of a move. Nothing here commits, so a move that fails or is killed leaves no trace."""

from collections.abc import Mapping

from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.utils import ConnectionHandler

from memoryhub.actions.backups.databases import migrate, schema_of
from memoryhub.actions.backups.tables import Schema
from memoryhub.environment import postgresql
from memoryhub.errors import Invalid

# Each database keeps its own.
_MIGRATION_LOG = "django_migrations"
_FILLED_BY_MIGRATING = frozenset({_MIGRATION_LOG, "auth_permission", "django_content_type"})
_TIMEOUTS = {"lock_timeout": "10s", "statement_timeout": "0", "idle_in_transaction_session_timeout": "0"}


def database_at(url: str) -> BaseDatabaseWrapper:
    """Not yet connected."""
    return ConnectionHandler({DEFAULT_DB_ALIAS: postgresql(url, name="The target")})[DEFAULT_DB_ALIAS]


def claim(target: BaseDatabaseWrapper) -> None:
    """Keeps others out of its tables until the transaction ends, and refuses it if they hold data."""
    with target.cursor() as cursor:
        for name, value in _TIMEOUTS.items():
            cursor.execute("SELECT set_config(%s, %s, true)", [name, value])
        cursor.execute("SHOW server_encoding")
        if (encoding := cursor.fetchone()[0]) != "UTF8":
            raise Invalid(f"The target's encoding is {encoding}; create the database with ENCODING 'UTF8'.")
    filled = {name for name in target.introspection.table_names() if _has_rows_once_locked(target, name)}
    if taken := sorted(filled - _FILLED_BY_MIGRATING):
        more = f" and {len(taken) - 1} more tables" if taken[1:] else ""
        raise Invalid(f"The target already holds data, in {taken[0]}{more}; move to a new, empty database.")
    # This refuses tables that a newer memoryhub made.
    schema_of(target)


def _has_rows_once_locked(target: BaseDatabaseWrapper, name: str) -> bool:
    table = target.ops.quote_name(name)
    with target.cursor() as cursor:
        cursor.execute(f"LOCK TABLE {table}")
        cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
        return cursor.fetchone() is not None


def make_empty_tables(target: BaseDatabaseWrapper, schema: Schema) -> None:
    migrate(target, schema)
    target.check_constraints()
    # Rows that migrating made give way to the source's, whose ids may differ. And only a sequence that was restarted
    # in this transaction is rolled back with it.
    names = [name for name in target.introspection.table_names() if name != _MIGRATION_LOG]
    target.ops.execute_sql_flush(target.ops.sql_flush(no_style(), names, reset_sequences=True))


def make_ready(target: BaseDatabaseWrapper, schema: Schema, last_ids: Mapping[str, int]) -> None:
    """No id is handed out twice, and the first queries are planned with statistics."""
    with target.cursor() as cursor:
        for table in schema.tables:
            name = target.ops.quote_name(table.name)
            if last_id := last_ids.get(table.name):
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [name, *table.key_columns, last_id])
            cursor.execute(f"ANALYZE {name}")
