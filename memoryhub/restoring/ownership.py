"""Which rows belong to a workspace. The foreign keys say so, and a new table needs no code here."""

from collections import deque
from collections.abc import Generator, Sequence
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet

from memoryhub.backups.rows import BATCH_ROWS, Lines
from memoryhub.backups.tables import Table
from memoryhub.backups.values import compact_json, encoder_for
from memoryhub.models import Workspace


def route_to_workspace(table: Table) -> tuple[str, ...] | None:
    """The shortest chain of keys from a row to its workspace. None if the table is the installation's."""
    if table.name == Workspace._meta.db_table:
        return ("pk",)
    routes, seen = deque([(table.model, tuple[str, ...]())]), {table.model}
    while routes:
        model, route = routes.popleft()
        for field in model._meta.concrete_fields:
            target = field.related_model
            if not isinstance(target, type):
                continue
            if target._meta.db_table == Workspace._meta.db_table:
                return (*route, field.name)
            # A key that may be empty would miss rows.
            if not field.null and target not in seen:
                seen.add(target)
                routes.append((target, (*route, field.name)))
    return None


def owned_tables(tables: Sequence[Table]) -> list[Table]:
    """Each comes before those that its route leads through."""
    routes = {table: route for table in tables if (route := route_to_workspace(table))}
    return sorted(routes, key=lambda table: -len(routes[table]))


def owner_lookup(table: Table) -> str:
    return "__".join(route_to_workspace(table) or ())


def rows_of(table: Table, slug: str) -> QuerySet[Any]:
    """Those of one workspace or, with no slug, all."""
    rows = table.model._base_manager.order_by()
    return rows.filter(**{owner_lookup(table): slug}) if slug else rows


def read_values(
    connection: BaseDatabaseWrapper, rows: QuerySet[Any], names: Sequence[str]
) -> Generator[list[Any], None, None]:
    """Streams these fields, or those of related rows, as a backup spells them."""
    compiler = rows.values_list(*names).query.get_compiler(connection=connection)
    statement = compiler.as_sql()
    encoders = [encoder_for(column.target) for column, _sql, _alias in compiler.select]
    with connection.chunked_cursor() as cursor:
        cursor.execute(*statement)
        while batch := cursor.fetchmany(BATCH_ROWS):
            for row in batch:
                yield [
                    encode(value) if encode and value is not None else value
                    for encode, value in zip(encoders, row, strict=True)
                ]


def read_lines_of(connection: BaseDatabaseWrapper, table: Table, slug: str) -> Lines:
    for row in read_values(connection, rows_of(table, slug), [field.attname for field in table.fields.values()]):
        yield f"{compact_json(row)}\n".encode()


def delete_rows_of(connection: BaseDatabaseWrapper, table: Table, slug: str) -> None:
    """The ORM would load every row, and refuse for the sake of rows that are about to go too."""
    keys, parameters = rows_of(table, slug).values("pk").query.get_compiler(connection=connection).as_sql()
    name, key = connection.ops.quote_name(table.name), connection.ops.quote_name(table.key_columns[0])
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {name} WHERE {key} IN ({keys})", parameters)
