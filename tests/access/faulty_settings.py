"""The real settings, with a database that fails on demand and, as PostgreSQL does, quotes the row when it does."""

from django.db import IntegrityError
from django.db.backends.signals import connection_created

from memoryhub.settings import *  # noqa: F403
from memoryhub.settings import DATA_DIR

FAULT = DATA_DIR.parent / "fault"


def fail_on_demand(execute, sql, params, *details):
    if FAULT.exists() and (words := FAULT.read_text()) and words in sql:
        raise IntegrityError(f"Failing row contains {params}")
    return execute(sql, params, *details)


def make_faulty(connection, **_details):
    if fail_on_demand not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, fail_on_demand)


connection_created.connect(make_faulty)
