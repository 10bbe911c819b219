"""A backup of the restored data follows a restore."""

import pytest

from memoryhub.backups.catalogue import backup_health, current_plan
from memoryhub.core import jobs
from memoryhub.errors import Unavailable
from memoryhub.models import Backup, Memory
from memoryhub.vocabulary import Lane
from memoryhub.worker.runner import run_next
from tests.backups.helpers import admin_of, back_up, restore, write
from tests.restoring.helpers import move_to_new_machine, restore_part

pytestmark = pytest.mark.slow


def stock(actor):
    for number in range(24):
        write(actor, f"Shelf {number} holds atlases")


def test_the_last_verified_backup_is_of_the_restored_data(backup, settings, tmp_path):
    path = move_to_new_machine(backup, settings, tmp_path)
    admin_of("Default")
    back_up()

    done = restore(path)

    health = backup_health()
    assert (health.last_verified, health.queued) == (done.backup, False)
    assert (done.backup.trigger, done.backup.memory_count) == (Backup.Trigger.AFTER_RESTORE, 3)


def test_if_it_fails_the_restore_stands_and_a_worker_tries_again(backup, monkeypatch, time_machine):
    def full(**about):
        raise Unavailable("The disk is full.")

    monkeypatch.setattr("memoryhub.restoring.protecting.create_backup", full)

    done = restore(backup.path)

    assert (done.backup, done.backup_error, backup_health().last_verified) == (None, "The disk is full.", None)
    time_machine.move_to(done.safety_backup.created_at + jobs.LEASE * 9)
    while run_next(Lane.BACKUP):
        pass
    assert backup_health().last_verified.memory_count == 3


def test_going_back_to_a_smaller_store_is_no_fall(ada, backup):
    stock(ada)
    restore(backup.path)
    assert current_plan().fall is None


def test_a_fall_ends_with_the_restore_that_makes_it_good(ada):
    admin_of("Night Market")
    stock(ada)
    backup = back_up()
    Memory.objects.update(status="deleted")

    restore_part(backup, workspace="night-market")
    assert current_plan().fall == {"memories": [27, 0]}
    restore_part(backup, workspace="harbour-books")
    assert current_plan().fall is None
