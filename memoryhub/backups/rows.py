"""Moves rows between a database and lines of JSON, a batch at a time. Verification and restore both load with this."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import Any

from django.core.management.color import no_style
from django.db import DataError
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.translation import gettext as _

from memoryhub.backups.file_format import Tally
from memoryhub.backups.tables import Loading, Table
from memoryhub.backups.values import Conversion, decoder_for, line_of, reading_for, row_of

# A turn can be 100,000 characters long, and a batch is held in memory.
BATCH_ROWS = 200
# A file's rows can be longer than any that memoryhub writes.
BATCH_BYTES = 32 * 1024 * 1024

Lines = Generator[bytes, None, None]
Row = tuple[Any, ...]
Batch = Iterable[Row]


def read_lines(connection: BaseDatabaseWrapper, table: Table) -> Lines:
    selections, encoders = zip(*(reading_for(field, connection) for field in table.fields.values()), strict=True)
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(selections)} FROM {_quoted(connection, table.name)}")
        while batch := cursor.fetchmany(BATCH_ROWS):
            try:
                yield from map(line_of, _converted(batch, encoders))
            except (ValueError, TypeError, OverflowError, RecursionError) as error:
                message = _("%(table)s holds a value that does not fit its column")
                raise DataError(message % {"table": table.name}) from error


def tally_table(connection: BaseDatabaseWrapper, table: Table) -> Tally:
    return Tally.of(read_lines(connection, table))


def load_tables(connection: BaseDatabaseWrapper, tables: Sequence[Table], lines_of: Callable[[Table], Lines]) -> None:
    """Makes the tables hold these lines. Call it in a transaction: references are checked only at the end."""
    with connection.cursor() as cursor:
        for table in tables:
            if table.loading is Loading.REPLACE:
                cursor.execute(f"DELETE FROM {_quoted(connection, table.name)}")

    insert = _copy_rows if connection.vendor == "postgresql" else _insert_rows
    for table in tables:
        decoders = [decoder_for(field, connection) for field in table.fields.values()]
        with closing(lines_of(table)) as lines:
            insert(connection, table, (_converted(batch, decoders) for batch in _batches(lines)))

    connection.check_constraints([table.name for table in tables])
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [table.model for table in tables]):
            cursor.execute(statement)


def _batches(lines: Iterable[bytes]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for line in lines:
        batch.append(row_of(line))
        size += len(line)
        if len(batch) >= BATCH_ROWS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _converted(batch: Sequence[Row], conversions: Sequence[Conversion | None]) -> Batch:
    """Works by column, which leaves nearly all the looping to C."""
    columns = zip(zip(*batch, strict=True), conversions, strict=True)
    return zip(*(_each(column, convert) if convert else column for column, convert in columns), strict=True)


def _each(column: Sequence[Any], convert: Conversion) -> Iterator[Any]:
    """Most columns repeat a few values, which are converted once. Null stays null."""
    distinct = set(column) - {None}
    return map(dict(zip(distinct, map(convert, distinct), strict=True)).get, column)


def _insert_rows(connection: BaseDatabaseWrapper, table: Table, batches: Iterable[Batch]) -> None:
    name, columns = _quoted(connection, table.name), _quoted(connection, *table.columns)
    placeholders = ", ".join(["%s"] * len(table.columns))
    statement = f"INSERT INTO {name} ({columns}) VALUES ({placeholders}) {_on_conflict(connection, table)}"
    with connection.cursor() as cursor:
        # Given one iterator for them all, Django's SQLite cursor would keep every row.
        for batch in batches:
            cursor.executemany(statement, list(batch))


def _copy_rows(connection: BaseDatabaseWrapper, table: Table, batches: Iterable[Batch]) -> None:
    name, columns = _quoted(connection, table.name), _quoted(connection, *table.columns)
    if table.loading is Loading.REPLACE:
        _copy(connection, f"{name} ({columns})", batches)
        return
    # COPY has no ON CONFLICT, so these rows go by way of a temporary table.
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE incoming AS SELECT {columns} FROM {name} WITH NO DATA")
        _copy(connection, "incoming", batches)
        cursor.execute(f"INSERT INTO {name} ({columns}) SELECT * FROM incoming {_on_conflict(connection, table)}")
        cursor.execute("DROP TABLE incoming")


def _copy(connection: BaseDatabaseWrapper, target: str, batches: Iterable[Batch]) -> None:
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {target} FROM STDIN") as copy,
    ):
        for row in chain.from_iterable(batches):
            copy.write_row(row)


def _on_conflict(connection: BaseDatabaseWrapper, table: Table) -> str:
    conflict = f"ON CONFLICT ({_quoted(connection, *table.key_columns)})"
    match table.loading:
        case Loading.REPLACE:
            return ""
        case Loading.UNION:
            return f"{conflict} DO NOTHING"
        case Loading.UPSERT:
            columns = [_quoted(connection, column) for column in table.columns if column not in table.key_columns]
            return f"{conflict} DO UPDATE SET " + ", ".join(f"{column} = excluded.{column}" for column in columns)


def _quoted(connection: BaseDatabaseWrapper, *names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))
