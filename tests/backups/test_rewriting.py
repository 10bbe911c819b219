import errno
import os

import pytest

from memoryhub.backups import rewriting
from memoryhub.backups.alarms import Alarm, backup_alarms
from memoryhub.backups.drills import run_drill_job
from memoryhub.backups.erased import backups_with_erased_content
from memoryhub.backups.file import open_backup
from memoryhub.backups.rewriting import run_rewrite_job
from memoryhub.backups.writing import publish, write_file
from memoryhub.erasure.erasing import erase_conversation, erase_memory
from memoryhub.models import AuditEntry, Job
from memoryhub.vocabulary import Event
from tests.backups.catalogue import fresh
from tests.backups.helpers import admin_of, back_up, leftovers, plain_bytes, stored_rows, write

pytestmark = pytest.mark.slow


@pytest.fixture
def two_that_hold_it(ada):
    memory = write(ada, "Bo keeps a quokka")
    backups = back_up(), back_up()
    erase_memory(memory.id, actor=ada)
    return backups


def passes_a_drill(backup):
    run_drill_job(f"{backup.id} olive")
    return not fresh(backup).check_error


def test_a_rewritten_backup_is_the_same_snapshot_less_what_was_erased(ada, backup, backup_folder):
    younger = admin_of("Younger than the backup")
    erase_memory(write(younger, "Mei sails").id, actor=younger)
    erase_conversation(ada.workspace.conversations.earliest("id").id, actor=ada)
    erase_memory(ada.workspace.memories.get(text__startswith="Refunds").id, actor=ada)
    clean, live = back_up(), stored_rows()
    assert backups_with_erased_content() == [backup]

    run_rewrite_job("olive")

    assert (backups_with_erased_content(), leftovers(), stored_rows()) == ([], [], live)
    assert (b"Refunds" in plain_bytes(backup.path), b"Deploys" in plain_bytes(backup.path)) == (False, True)
    with open_backup(backup.path) as archive:
        assert archive.manifest.snapshot_at == backup.snapshot_at
    assert ("turns", 1, 1) in fresh(backup).tables
    assert passes_a_drill(backup)
    assert fresh(clean).checksum == clean.checksum
    entry = AuditEntry.objects.get(event=Event.BACKUP_REWRITTEN)
    assert (entry.actor_name, entry.ids) == ("olive", [str(backup.id)])
    assert len((backup_folder / "erasures.jsonl").read_text().splitlines()) == 3


def test_a_full_disk_leaves_that_one_intact_and_the_others_go_on_until_the_hourly_round(
    two_that_hold_it, monkeypatch, owner
):
    older, newer = two_that_hold_it

    def write_unless_newer(backup, *arguments, **options):
        if backup.file_name == newer.file_name:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write_file(backup, *arguments, **options)

    monkeypatch.setattr(rewriting, "write_file", write_unless_newer)
    run_rewrite_job("olive")

    assert (backups_with_erased_content(), leftovers()) == ([newer], [])
    assert "No space left" in fresh(newer).rewrite_error
    assert passes_a_drill(newer)
    assert b"quokka" not in plain_bytes(older.path)
    assert backup_alarms(owner) == [Alarm.REWRITE]

    monkeypatch.undo()
    Job.objects.all().delete()
    run_drill_job("")
    run_rewrite_job(Job.objects.get(kind="rewrite").key)
    assert (backups_with_erased_content(), backup_alarms(owner)) == ([], [])


def test_a_swapped_file_is_not_made_respectable(two_that_hold_it):
    older, newer = two_that_hold_it
    newer.path.write_bytes(older.path.read_bytes())

    run_rewrite_job("olive")

    assert "not the one" in fresh(newer).rewrite_error


@pytest.mark.parametrize("has_landed", [False, True])
def test_a_kill_around_the_rename_does_not_read_as_tampering(two_that_hold_it, monkeypatch, has_landed):
    _older, newer = two_that_hold_it

    def die(*arguments):
        if has_landed:
            publish(*arguments)
        raise SystemExit

    monkeypatch.setattr(rewriting, "publish", die)
    with pytest.raises(SystemExit):
        run_rewrite_job("olive")

    assert passes_a_drill(newer)
    assert (newer in backups_with_erased_content()) == (b"quokka" in plain_bytes(newer.path)) == (not has_landed)
