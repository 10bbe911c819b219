"""The SQLite side of a move. It is only read."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import CharField, Field, JSONField

from memoryhub.actions.backups.databases import live_database
from memoryhub.actions.backups.lines import row_of
from memoryhub.actions.backups.rows import read_lines
from memoryhub.actions.backups.tables import Table
from memoryhub.errors import Invalid, Unavailable

WAIT_SECONDS = 3
_NUL_IN_JSON = re.compile(r"(?<!\\)(\\\\)*\\u0000")


def require_sqlite() -> None:
    if live_database().vendor != "sqlite":
        raise Invalid("A move starts from SQLite; unset MEMORYHUB_DATABASE_URL until it is done.")


@contextmanager
def sole_connection() -> Iterator[BaseDatabaseWrapper]:
    """In WAL mode, SQLite grants this lock only if nobody else has the file open, however idle they are."""
    live_database().close()
    with closing(live_database().copy()) as source:
        source.settings_dict["OPTIONS"] = {"timeout": WAIT_SECONDS, "init_command": "PRAGMA locking_mode=EXCLUSIVE"}
        try:
            with source.cursor() as cursor:
                cursor.execute("BEGIN EXCLUSIVE")
        except OperationalError as error:
            if getattr(error.__cause__, "sqlite_errorname", "") != "SQLITE_BUSY":
                raise
            message = f"Another process has {source.settings_dict['NAME']} open; stop the server and its workers first."
            raise Unavailable(message) from error
        yield source


def last_ids(source: BaseDatabaseWrapper) -> dict[str, int]:
    """The highest that each table has handed out, even if that row is gone."""
    with source.cursor() as cursor:
        cursor.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0")
        return dict(cursor.fetchall())


def find_misfit(source: BaseDatabaseWrapper, table: Table) -> str | None:
    """Says where a value is that SQLite takes and PostgreSQL does not, without quoting it."""
    with closing(read_lines(source, table)) as lines:
        for line in lines:
            row = dict(zip(table.columns, row_of(line), strict=True))
            for column, field in table.fields.items():
                if fault := _fault_of(row[column], field):
                    return f"{table.name}.{column} {fault}{_place_of(row, table)}"
    return None


def _fault_of(value: object, field: "Field[Any, Any]") -> str | None:
    if not isinstance(value, str):
        return None
    if "\0" in value or (isinstance(field, JSONField) and _NUL_IN_JSON.search(value)):
        return "holds a NUL character"
    if isinstance(field, CharField) and field.max_length and len(value) > field.max_length:
        return f"is longer than {field.max_length} characters"
    return None


def _place_of(row: dict[str, Any], table: Table) -> str:
    # Keys by other names can be secrets, as a session's is.
    return f" where id is {row['id']}" if "id" in row else ""
