"""Finds out which rows a call has changed."""

import re
from contextlib import contextmanager

from django.db import connection, transaction

WRITE = re.compile(r'\s*(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "?(\w+)')
# Any visit may leave a trace in these.
PASSING = {"django_session", "memoryhub_cacheentry", "memoryhub_presence"}


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def tried(call):
    """Makes the call and takes it back. Returns its result, and each row that differed, before and after, as text."""
    tables = set()

    def note_table(execute, sql, *details):
        if (write := WRITE.match(sql)) and write[1] not in PASSING:
            tables.add(write[1])
        return execute(sql, *details)

    with rolled_back():
        with connection.execute_wrapper(note_table):
            result = call()
        after = _rows_in(tables)
    return result, _rows_in(tables) ^ after


def _rows_in(tables):
    rows = set()
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f'SELECT * FROM "{table}"')
            for row in cursor.fetchall():
                rows.add(f"{table}: {[bytes(one) if isinstance(one, memoryview) else one for one in row]}")
    return rows
