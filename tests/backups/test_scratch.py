import sys

import pytest
from django.db import connection, transaction

from memoryhub.backups.databases import as_default, new_tables, scratch_database
from memoryhub.backups.tables import latest_schema
from memoryhub.models import Memory, SearchEntry, Workspace
from tests.backups.helpers import admin_of, write

pytestmark = pytest.mark.slow


@pytest.fixture
def scratch():
    with scratch_database() as scratch:
        with new_tables(scratch, latest_schema()):
            pass
        yield scratch


def test_ordinary_actions_run_in_the_scratch_database_and_spare_the_live_one(scratch):
    with as_default(scratch):
        write(admin_of("Harbour Books"), "The shop cat is called Biscuit")
        assert (Memory.objects.count(), SearchEntry.objects.count()) == (1, 1)

    assert not Workspace.objects.exists()


def test_it_ends_up_with_the_live_indexes_and_constraints(scratch):
    def rules_of(database):
        with database.cursor() as cursor:
            rules = database.introspection.get_constraints(cursor, Memory._meta.db_table).values()
        return sorted((rule["columns"], bool(rule["unique"]), bool(rule["foreign_key"])) for rule in rules)

    assert rules_of(scratch) == rules_of(connection)


def test_transactions_commit_lock_and_roll_back_there(scratch):
    committed = []
    with as_default(scratch):
        workspace = admin_of("Harbour Books").workspace
        for name, undone in (("Kept", False), ("Undone", True)):
            with transaction.atomic():
                Workspace.objects.select_for_update().get()
                Workspace.objects.update(name=name)
                transaction.on_commit(lambda name=name: committed.append(name))
                transaction.set_rollback(undone)
        workspace.refresh_from_db()

    assert (workspace.name, committed) == ("Kept", ["Kept"])


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the file keeps its name until the check ends.")
def test_it_has_no_file_that_a_crash_could_leave(scratch, settings):
    with as_default(scratch):
        write(admin_of("Harbour Books"), "The shop cat is called Biscuit")

    assert list(settings.DATA_DIR.rglob("*scratch*")) == []
