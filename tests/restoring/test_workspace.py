import pytest
from django.db import OperationalError

from memoryhub.backups.tables import latest_schema
from memoryhub.errors import NotFound, Outdated, Unavailable
from memoryhub.memories.recall import find_relevant
from memoryhub.models import Memory, Workspace
from memoryhub.restoring.ownership import route_to_workspace
from memoryhub.restoring.source import NewerData
from memoryhub.schemas import RecallQuery
from tests.backups.helpers import admin_of, back_up, fill, plain_bytes, stored_rows, write
from tests.restoring.helpers import restore_part

pytestmark = pytest.mark.slow


def test_every_backed_up_table_leads_to_a_workspace():
    assert [table.name for table in latest_schema().tables if not route_to_workspace(table)] == []


def test_one_workspace_goes_back_and_the_others_stay(ada):
    market = admin_of("Night Market")
    fill(market)
    backup = back_up()
    write(market, "Stalls open at six")
    Workspace.objects.filter(slug="night-market").update(name="Renamed")
    expected, untouched = stored_rows(), Workspace.objects.filter(slug="night-market").values().get()
    write(ada, "The shop cat is called Biscuit")
    assert find_relevant(ada, RecallQuery(query="Biscuit"))

    safety = restore_part(backup, workspace="Harbour Books").safety_backup

    assert stored_rows() == expected
    assert Workspace.objects.filter(slug="night-market").values().get() == untouched
    ada.workspace.refresh_from_db()
    assert not find_relevant(ada, RecallQuery(query="Biscuit"))
    assert b"Biscuit" in plain_bytes(safety.path)


def test_only_its_own_changes_need_consent(ada, backup):
    write(admin_of("Night Market"), "Stalls open at six")
    restore_part(backup, workspace="harbour-books", overwrite_newer=False)
    write(ada, "The shop cat is called Biscuit")

    with pytest.raises(NewerData):
        restore_part(backup, workspace="harbour-books", overwrite_newer=False)


def test_a_workspace_that_the_backup_lacks_is_refused_rather_than_emptied(ada, backup):
    write(admin_of("Night Market"), "Stalls open at six")

    with pytest.raises(NotFound, match=r"no workspace “Night Market”\. It has: harbour-books"):
        restore_part(backup, workspace="Night Market")


def test_a_row_that_another_workspace_holds_is_not_skipped_in_silence(ada):
    cat = write(ada, "The shop cat is called Biscuit")
    backup = back_up()
    Memory.objects.filter(pk=cat.id).update(workspace=admin_of("Night Market").workspace)

    with pytest.raises(Outdated, match="another workspace holds"):
        restore_part(backup, workspace="harbour-books")


def test_a_failure_between_deleting_and_loading_changes_nothing(ada, backup, monkeypatch):
    def full(*arguments):
        raise OperationalError("database or disk is full")

    before = stored_rows()
    monkeypatch.setattr("memoryhub.restoring.installation.load_tables", full)

    with pytest.raises(Unavailable, match="disk is full"):
        restore_part(backup, workspace="harbour-books")

    assert stored_rows() == before
