"""Moves rows between a database and lines of JSON, a batch at a time. Verification and restore both load with this."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db.backends.base.base import BaseDatabaseWrapper

from memoryhub.actions.backups.tables import Loading, Table
from memoryhub.actions.backups.values import Conversion, compact_json, decoder_for, encoder_for
from memoryhub.archive import Tally

# A turn can be 100,000 characters long, and a batch is held in memory.
BATCH_ROWS = 200

Lines = Generator[bytes, None, None]
Row = list[Any]


def read_lines(connection: BaseDatabaseWrapper, table: Table) -> Lines:
    encode = _row_converter([encoder_for(field) for field in table.fields.values()])
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {_quoted(connection, *table.columns)} FROM {_quoted(connection, table.name)}")
        while batch := cursor.fetchmany(BATCH_ROWS):
            for row in batch:
                yield f"{compact_json(encode(row))}\n".encode()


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
        decode = _row_converter([decoder_for(field, connection) for field in table.fields.values()])
        with closing(lines_of(table)) as lines:
            insert(connection, table, (decode(json.loads(line.decode())) for line in lines))

    connection.check_constraints([table.name for table in tables])
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [table.model for table in tables]):
            cursor.execute(statement)


def _row_converter(conversions: Sequence[Conversion | None]) -> Callable[[Iterable[Any]], Row]:
    needed = [(position, convert) for position, convert in enumerate(conversions) if convert]

    def convert_row(values: Iterable[Any]) -> Row:
        row = list(values)
        for position, convert in needed:
            if row[position] is not None:
                row[position] = convert(row[position])
        return row

    return convert_row


def _insert_rows(connection: BaseDatabaseWrapper, table: Table, rows: Iterator[Row]) -> None:
    name, columns = _quoted(connection, table.name), _quoted(connection, *table.columns)
    placeholders = ", ".join(["%s"] * len(table.columns))
    statement = f"INSERT INTO {name} ({columns}) VALUES ({placeholders}) {_on_conflict(connection, table)}"
    with connection.cursor() as cursor:
        # Given an iterator, Django's SQLite cursor keeps every row of it.
        while batch := list(islice(rows, BATCH_ROWS)):
            cursor.executemany(statement, batch)


def _copy_rows(connection: BaseDatabaseWrapper, table: Table, rows: Iterator[Row]) -> None:
    name, columns = _quoted(connection, table.name), _quoted(connection, *table.columns)
    if table.loading is Loading.REPLACE:
        _copy(connection, f"{name} ({columns})", rows)
        return
    # COPY has no ON CONFLICT, so these rows go by way of a temporary table.
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE incoming AS SELECT {columns} FROM {name} WITH NO DATA")
        _copy(connection, "incoming", rows)
        cursor.execute(f"INSERT INTO {name} ({columns}) SELECT * FROM incoming {_on_conflict(connection, table)}")
        cursor.execute("DROP TABLE incoming")


def _copy(connection: BaseDatabaseWrapper, target: str, rows: Iterator[Row]) -> None:
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {target} FROM STDIN") as copy,
    ):
        for row in rows:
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
