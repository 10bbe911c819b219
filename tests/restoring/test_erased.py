"""Nothing that was erased comes back."""

import shutil
from contextlib import contextmanager

import pytest
from django.db import connection

from memoryhub.backups.copying import choose_folder
from memoryhub.core.access import COMMAND_LINE
from memoryhub.core.locks import others_paused
from memoryhub.erasure.erasing import erase_memory
from memoryhub.erasure.ledger import ledger_path
from memoryhub.errors import NotFound
from memoryhub.models import Memory, SearchEntry
from memoryhub.restoring.comparing import preview_restore
from tests.backups.helpers import back_up, restore, stored_rows, write
from tests.restoring.helpers import move_to_new_machine, preview_of, restore_part

pytestmark = pytest.mark.slow

MARKER = "Zanzibar"


@pytest.fixture
def secret(ada):
    return write(ada, f"Bo is moving to {MARKER}")


@pytest.fixture
def backup(secret):
    return back_up()


def holds_marker():
    return MARKER.lower() in repr([stored_rows(), list(SearchEntry.objects.values("terms"))]).lower()


@pytest.mark.parametrize("part", [{}, {"workspace": "harbour-books"}])
def test_in_place_even_if_the_ledger_was_lost(ada, secret, backup, settings, part):
    erase_memory(secret.id, actor=ada)
    for ledger in list(settings.DATA_DIR.rglob(ledger_path().name)):
        ledger.unlink()
    sent = []

    def spy(execute, sql, parameters, many, context):
        sent.append(repr(parameters))
        return execute(sql, parameters, many, context)

    assert not preview_of(backup, **part).memories
    with connection.execute_wrapper(spy):
        restore_part(backup, **part)

    assert not holds_marker()
    assert MARKER not in "".join(sent)
    assert Memory.objects.filter(erased_at=None).count() == 3


def test_nor_what_was_erased_just_before_the_pause(ada, secret, backup, monkeypatch):
    @contextmanager
    def erase_then_pause():
        erase_memory(secret.id, actor=ada)
        with others_paused():
            yield

    monkeypatch.setattr("memoryhub.restoring.installation.others_paused", erase_then_pause)
    restore(backup.path)

    assert not holds_marker()


def test_on_a_new_machine_the_ledger_beside_the_file_is_obeyed_and_kept(ada, secret, backup, settings, tmp_path):
    erase_memory(secret.id, actor=ada)
    path = move_to_new_machine(backup, settings, tmp_path)

    preview = preview_restore(path=path)
    assert (preview.ledger_missing, preview.memories.added, ledger_path().exists()) == (False, 3, False)
    assert MARKER not in preview.model_dump_json()
    restore(path)

    assert not holds_marker()
    assert str(secret.id) in ledger_path().read_text()


def test_a_file_that_came_without_its_ledger_is_warned_of(ada, secret, backup, settings, tmp_path):
    erase_memory(secret.id, actor=ada)
    path = move_to_new_machine(backup, settings, tmp_path, with_ledger=False)

    assert preview_restore(path=path).ledger_missing


@pytest.mark.parametrize("is_the_lost_machines", [True, False])
def test_an_empty_ledger_counts_only_beside_the_lost_machines_copies(
    ada, settings, tmp_path, tmp_path_factory, is_the_lost_machines
):
    drive = tmp_path_factory.mktemp("drive")
    path = move_to_new_machine(back_up(), settings, tmp_path, with_ledger=False)
    if is_the_lost_machines:
        shutil.copy(path, drive)
    choose_folder(str(drive), author=COMMAND_LINE)
    back_up()

    assert preview_restore(path=path).ledger_missing != is_the_lost_machines


def test_an_erased_memory_cannot_be_restored_alone(ada, secret, backup):
    erase_memory(secret.id, actor=ada)

    for attempt in (preview_of, restore_part):
        with pytest.raises(NotFound, match="was erased, so it cannot be restored"):
            attempt(backup, memory_id=secret.id)

    assert not holds_marker()


def test_a_preview_does_not_say_that_an_erasure_would_be_undone(ada, secret, backup):
    erase_memory(secret.id, actor=ada)

    preview = preview_of(backup)

    assert preview.newer_changes == 0
    assert [(bool(one.memories), one.others.get("versions")) for one in preview.workspaces] == [(False, None)]
