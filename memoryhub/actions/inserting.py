"""Inserts many rows at once.

`bulk_create` builds SQL for every value, which took over half the time of a large write. One statement serves here.
"""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

# COPY takes more round trips to begin, and far less for each row.
FEWEST_TO_COPY = 20


def insert_all(rows: Iterable[models.Model]) -> None:
    """All of one model, and with plain values. A key that the database assigns is not read back."""
    rows = list(rows)
    if not rows:
        return
    meta, connection = rows[0]._meta, connections[DEFAULT_DB_ALIAS]
    fields = [field for field in meta.fields if field is not meta.auto_field]
    columns = [_prepared(field, list(map(attrgetter(field.attname), rows)), connection) for field in fields]
    quote = connection.ops.quote_name
    names, slots = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    table, values = f"{quote(meta.db_table)} ({names})", list(zip(*columns, strict=True))
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if connection.vendor == "postgresql" and len(rows) >= FEWEST_TO_COPY:
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for one in values:
                    copy.write_row(one)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({slots})", values)
    for row in rows:
        row._state.adding, row._state.db = False, connection.alias


def _prepared(field: "models.Field[Any, Any]", values: Sequence[Any], connection: BaseDatabaseWrapper) -> list[Any]:
    """Most columns repeat a few values, and each is prepared once."""
    if isinstance(field, models.JSONField):
        empty = {kind: field.get_db_prep_save(kind(), connection) for kind in (dict, list)}
        return [empty[type(one)] if one in ({}, []) else field.get_db_prep_save(one, connection) for one in values]
    prepared = {value: field.get_db_prep_save(value, connection) for value in set(values)}
    return [prepared[value] for value in values]
