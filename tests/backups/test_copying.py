import errno
import os
import shutil
from datetime import timedelta
from uuid import uuid4

import pyrage
import pytest
from django.utils import timezone

from memoryhub.backups.alarms import Alarm, Reminder, backup_alarms, backup_reminder
from memoryhub.backups.catalogue import backup_health, current_plan
from memoryhub.backups.copying import choose_folder, erasures_in_copies
from memoryhub.backups.drills import run_drill_job
from memoryhub.backups.erased import backups_with_erased_content, out_of_reach
from memoryhub.backups.folder import MARKER, Folder
from memoryhub.backups.key_choices import accept_key, decline_encryption, replace_key, take_key_to_show
from memoryhub.backups.keys import key_to_save, parse_keys, public_key_of
from memoryhub.backups.rewriting import run_rewrite_job
from memoryhub.core.access import COMMAND_LINE
from memoryhub.erasure.erasing import erase_memory
from memoryhub.erasure.ledger import LEDGER_NAME, ledger_path, read_ledger, write_ledger
from memoryhub.errors import Invalid, Unavailable
from memoryhub.models import Backup, BackupCopy, BackupPlan, Job
from tests.backups.catalogue import fresh, plan
from tests.backups.helpers import admin_of, back_up, leftovers, opened, plain_bytes, unplugged, write

pytestmark = pytest.mark.slow


@pytest.fixture
def ada():
    return admin_of("Harbour Books")


@pytest.fixture
def quokka(ada):
    return write(ada, "Bo keeps a quokka")


def copies_in(folder):
    return sorted(folder.glob("memoryhub-2*"))


def hourly_round():
    run_drill_job("")


def save_the_key():
    key = key_to_save()
    accept_key(public_key_of(key), author=COMMAND_LINE)
    return key


def age_beyond_the_plan():
    plan(keep_days=1, keep_weeks=0, keep_months=0)
    Backup.objects.update(created_at=timezone.now() - timedelta(days=30))


def test_an_unfit_folder_is_refused_by_cause(tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "file").touch()
    (outside / "link").symlink_to(tmp_path)
    (outside / "loop").symlink_to(outside / "loop")
    (outside / "blocked" / MARKER).mkdir(parents=True)
    causes = {
        "copies": "full path",
        outside / "absent": "no folder at",
        outside / "file": "is a file",
        outside / "link": "inside memoryhub's own data",
        outside / "loop": "cannot write",
        outside / "blocked": "cannot write",
    }

    for path, cause in causes.items():
        with pytest.raises(Invalid, match=cause):
            choose_folder(str(path), author=COMMAND_LINE)

    assert (current_plan().copy_folder, (outside / "absent").exists()) == ("", False)


def test_the_owner_is_reminded_until_there_is_a_copy_whose_key_is_saved(ada, tmp_path_factory):
    back_up()
    assert backup_reminder() is None
    write(ada, "Bo keeps a quokka")
    backup = back_up()
    assert backup_reminder() == Reminder.NO_COPY

    choose_folder(str(drive := tmp_path_factory.mktemp("drive")), author=COMMAND_LINE)
    assert take_key_to_show(author=COMMAND_LINE) is None
    run_drill_job(Job.objects.get(kind="drill").key)
    assert (backup_reminder(), len(copies_in(drive)), (drive / LEDGER_NAME).exists()) == (Reminder.KEY, 2, True)

    keys = parse_keys(take_key_to_show(author=COMMAND_LINE))
    assert pyrage.decrypt((drive / f"{backup.file_name}.age").read_bytes(), keys) == backup.path.read_bytes()
    assert (backup_reminder(), take_key_to_show(author=COMMAND_LINE), key_to_save(), leftovers()) == (*[None] * 3, [])


def test_copies_follow_the_choice_of_encryption_and_a_new_key_once_it_is_saved(drive):
    backup, old = back_up(), save_the_key()

    decline_encryption(author=COMMAND_LINE)
    hourly_round()
    assert [copy.read_bytes() for copy in copies_in(drive)] == [backup.path.read_bytes()]

    accept_key(public_key_of(old), author=COMMAND_LINE)
    replace_key(author=COMMAND_LINE)
    hourly_round()
    (copy,) = copies_in(drive)
    assert pyrage.decrypt(copy.read_bytes(), [old]) == backup.path.read_bytes()

    new = save_the_key()
    hourly_round()
    assert (pyrage.decrypt(copy.read_bytes(), [new]), str(new) == str(old)) == (backup.path.read_bytes(), False)


def test_an_upgrade_leaves_copies_plain_until_the_owner_chooses(drive):
    BackupPlan.objects.update(encryption=BackupPlan.Encryption.UNDECIDED)

    backup = back_up()

    assert (copies_in(drive), backup_reminder()) == ([drive / backup.file_name], Reminder.UNDECIDED)


def test_an_unmounted_drive_is_an_alarm_and_its_mount_point_stays_empty(drive, owner):
    with unplugged(drive):
        backup = back_up()
        assert (backup.is_good, backup_alarms(owner), list(drive.iterdir())) == (True, [Alarm.COPY], [])
        assert "Mount its drive" in backup_health().copy_errors[0]

    hourly_round()
    assert (backup_alarms(owner), len(copies_in(drive))) == ([], 1)


def test_a_drill_reloads_the_copy_and_a_rotted_or_missing_one_is_replaced(drive, owner):
    backup = back_up()
    (copy,) = copies_in(drive)

    copy.write_bytes(copy.read_bytes()[:-9])
    run_drill_job(f"{backup.id} olive")
    copy.unlink()
    hourly_round()
    run_drill_job(f"{backup.id} olive")

    found = [check.error for check in backup.checks.filter(place=str(drive))]
    assert found == ["", "The copy is missing.", "The copy is damaged, or is not the one that was stored."]
    assert (opened(copy), backup_alarms(owner)) == (plain_bytes(backup.path), [])


def test_a_drill_finds_that_the_key_of_a_copy_is_lost_and_the_owner_is_asked_to_save_the_next(drive, tmp_path):
    backup = back_up()
    save_the_key()
    (tmp_path / "backup-keys.txt").unlink()

    run_drill_job(f"{backup.id} olive")

    assert "lacks its key" in backup.checks.get(place=str(drive)).error
    assert (opened(*copies_in(drive)), backup_reminder()) == (plain_bytes(backup.path), Reminder.KEY)


def test_a_damaged_file_replaces_no_copy(drive, owner):
    backup = back_up()
    sound = plain_bytes(backup.path)
    backup.path.write_bytes(b"Rot")

    decline_encryption(author=COMMAND_LINE)
    hourly_round()

    assert (opened(*copies_in(drive)), backup_alarms(owner)) == (sound, [Alarm.DRILL])


def test_the_clean_up_keeps_the_last_copy_and_forgets_none(drive):
    older, newer = back_up(), back_up()
    age_beyond_the_plan()

    with unplugged(drive):
        first = back_up()
    assert (older.has_file, newer.has_file, len(copies_in(drive))) == (False, True, 2)

    hourly_round()
    second = back_up()
    assert [copy.stem for copy in copies_in(drive)] == sorted([first.file_name, second.file_name])


def test_a_full_drive_is_still_cleaned_up(drive, owner, monkeypatch):
    back_up(), (last := back_up())
    age_beyond_the_plan()

    def fill_up(*_files):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("memoryhub.backups.folder.shutil.copyfileobj", fill_up)
    back_up()

    assert {path.name for path in drive.iterdir()} == {MARKER, LEDGER_NAME, f"{last.file_name}.age"}
    assert "No space left" in backup_health().copy_errors[0]


def test_an_erasure_reaches_a_copy_that_was_away_through_the_hourly_round(drive, ada, quokka, owner):
    backup = back_up()
    with unplugged(drive):
        erase_memory(quokka.id, actor=ada)
        run_rewrite_job("")
        assert (backups_with_erased_content(), backup_alarms(owner)) == ([backup], [Alarm.COPY, Alarm.REWRITE])
        assert b"quokka" not in plain_bytes(backup.path)

    hourly_round()

    assert (backups_with_erased_content(), backup_alarms(owner)) == ([], [])
    assert b"quokka" not in opened(*copies_in(drive))
    assert read_ledger(drive / LEDGER_NAME) == read_ledger(ledger_path()) != []


def test_a_backup_whose_file_is_lost_is_rewritten_from_its_copy(drive, ada, quokka):
    backup = back_up()
    backup.path.unlink()
    erase_memory(quokka.id, actor=ada)
    assert backups_with_erased_content() == [backup]

    run_rewrite_job("")

    assert (fresh(backup).is_good, b"quokka" in opened(*copies_in(drive))) == (True, False)


def test_erased_words_are_never_copied(ada, quokka, tmp_path_factory):
    back_up()
    erase_memory(quokka.id, actor=ada)
    choose_folder(str(drive := tmp_path_factory.mktemp("drive")), author=COMMAND_LINE)

    hourly_round()

    assert copies_in(drive) == []


def test_a_former_folder_is_named_while_away_and_then_rewritten_and_cleaned_up(drive, ada, quokka, owner):
    backup = back_up()
    choose_folder("", author=COMMAND_LINE)
    with unplugged(drive):
        erase_memory(quokka.id, actor=ada)
        run_rewrite_job("")
        assert [(file.place, file.name) for file in out_of_reach()] == [(str(drive), f"{backup.file_name}.age")]
        assert (backups_with_erased_content(), backup_alarms(owner)) == ([], [])

    hourly_round()
    assert (out_of_reach(), b"quokka" in opened(*copies_in(drive))) == ([], False)

    age_beyond_the_plan()
    back_up()
    assert (copies_in(drive), BackupCopy.objects.count()) == ([], 0)


def test_the_copies_of_a_lost_machine_are_left_alone_and_named_after_an_erasure(drive, ada, quokka):
    stranger = shutil.copy(back_up().path, drive / "memoryhub-20260101-030000-abcdef.jsonl.zst")
    age_beyond_the_plan()
    back_up()
    assert out_of_reach() == []

    erase_memory(quokka.id, actor=ada)
    run_rewrite_job("")
    assert ([file.name for file in out_of_reach()], b"quokka" in plain_bytes(stranger)) == ([stranger.name], True)

    stranger.unlink()
    hourly_round()
    assert out_of_reach() == []


def test_the_ledger_beside_the_copies_keeps_what_others_put_there(drive, ada, quokka):
    assert erasures_in_copies() is None
    erase_memory(quokka.id, actor=ada)
    (ours,) = read_ledger(ledger_path())
    write_ledger(drive / LEDGER_NAME, [theirs := ours.model_copy(update={"id": uuid4()})])

    run_rewrite_job("")
    choose_folder("", author=COMMAND_LINE)

    assert erasures_in_copies(str(drive)) == [theirs, ours]
    assert erasures_in_copies(str(drive / "absent")) is None


def test_a_damaged_ledger_is_an_alarm_and_stops_no_copy(drive):
    (drive / LEDGER_NAME).write_text("Rot")

    back_up()

    assert (len(copies_in(drive)), "is damaged" in backup_health().copy_errors[0]) == (1, True)


def test_a_copy_that_reads_back_differently_fails(drive, tmp_path, monkeypatch):
    (tmp_path / "file").write_bytes(b"Sound")
    monkeypatch.setattr("memoryhub.backups.folder.shutil.copyfileobj", lambda _source, copy: copy.write(b"Rot"))

    with pytest.raises(Unavailable, match="reads back differently"):
        Folder(drive).put("file", tmp_path / "file")
