import errno
import io
import os

import pyrage
import pytest
from django.core.management import CommandError, call_command

from memoryhub import environment
from memoryhub.backups.alarms import backup_reminder
from memoryhub.backups.downloads import download_backup
from memoryhub.backups.encryption import LockedBackup, encrypting
from memoryhub.backups.file import open_backup
from memoryhub.backups.file_format import BadBackup
from memoryhub.backups.key_choices import decline_encryption
from memoryhub.backups.verifying import verify_backup
from memoryhub.core.access import COMMAND_LINE
from memoryhub.errors import Unavailable
from tests.backups.helpers import back_up, restore, stored_rows, write

pytestmark = pytest.mark.slow


def new_key(path):
    call_command("backupkey", path, stdout=io.StringIO())
    return path.read_text()


@pytest.fixture(autouse=True)
def key_file(tmp_path, monkeypatch, settings):
    path = tmp_path / "backup.key"
    new_key(path)
    monkeypatch.setenv("MEMORYHUB_BACKUP_KEY_FILE", str(path))
    monkeypatch.setenv("MEMORYHUB_DATA_DIR", str(tmp_path))
    settings.BACKUPS_ARE_ENCRYPTED = True
    return path


def test_an_encrypted_backup_is_plain_age_and_restores_under_any_name(ada, backup, tmp_path):
    before = stored_rows()
    write(ada, "Written later")
    plain = tmp_path / "plain"
    plain.write_bytes(pyrage.decrypt(backup.path.read_bytes(), environment.backup_keys()))

    assert backup.file_name.endswith(".jsonl.zst.age")
    assert verify_backup(plain).counts == backup.expected_counts
    restore(backup.path.rename(tmp_path / "renamed"))
    assert stored_rows() == before


def test_plain_bytes_never_have_a_name_that_could_outlive_a_kill(backup, tmp_path):
    files = set(tmp_path.rglob("*"))

    with open_backup(backup.path), encrypting(io.BytesIO()) as plain:
        plain.write(b"Private")
        assert set(tmp_path.rglob("*")) == files


def test_a_wrong_or_missing_key_is_named(key_file, tmp_path, monkeypatch):
    backup = back_up()

    key_file.write_text(new_key(tmp_path / "other.key"))
    with pytest.raises(LockedBackup, match="lacks its key"):
        verify_backup(backup.path)

    monkeypatch.delenv("MEMORYHUB_BACKUP_KEY_FILE")
    with pytest.raises(LockedBackup, match=r"lacks its key.*--key-file"):
        verify_backup(backup.path)


def test_a_new_key_on_top_encrypts_and_the_old_one_still_opens(key_file, tmp_path):
    old, old_key = back_up(), key_file.read_text()
    key_file.write_text(new_key(tmp_path / "new.key") + old_key)
    new = back_up()
    assert verify_backup(old.path).manifest.snapshot_at == old.snapshot_at

    key_file.write_text(old_key)
    with pytest.raises(LockedBackup):
        verify_backup(new.path)


def test_the_key_file_is_the_key_of_copies_and_downloads_whatever_was_declined(drive, settings):
    decline_encryption(author=COMMAND_LINE)
    settings.BACKUPS_ARE_ENCRYPTED = False
    earlier = back_up()
    settings.BACKUPS_ARE_ENCRYPTED = True
    backup = back_up()

    assert (drive / backup.file_name).read_bytes() == backup.path.read_bytes()
    copy = (drive / f"{earlier.file_name}.age").read_bytes()
    assert pyrage.decrypt(copy, environment.backup_keys()) == earlier.path.read_bytes()
    with download_backup(earlier.id, author=COMMAND_LINE).file as file:
        assert pyrage.decrypt(file.read(), environment.backup_keys())
    assert (backup_reminder(), (drive / earlier.file_name).exists()) == (None, False)


def test_a_cut_or_changed_file_is_refused():
    backup = back_up()
    sound = backup.path.read_bytes()

    for harmed in (sound[:25], sound[:300], sound[:-1], sound[:-5] + bytes([sound[-5] ^ 1]) + sound[-4:]):
        backup.path.write_bytes(harmed)
        with pytest.raises(BadBackup, match="damaged or truncated"):
            verify_backup(backup.path)


@pytest.mark.parametrize("size", [10, 300_000])
def test_a_full_disk_is_named_on_the_last_write_too(size):
    class FullDisk(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(OSError, match="No space left"), encrypting(FullDisk()) as plain:
        plain.write(bytes(size))


@pytest.mark.parametrize(("content", "complaint"), [("# Only this\n", "no key"), ("AGE-SECRET-KEY-1OOPS", "each line")])
def test_a_bad_key_file_is_named_and_nothing_is_written_in_the_clear(key_file, backup_folder, content, complaint):
    key_file.write_text(content)

    with pytest.raises(Unavailable, match=f"MEMORYHUB_BACKUP_KEY_FILE.*{complaint}") as refusal:
        back_up()

    assert "OOPS" not in str(refusal.value)
    assert list(backup_folder.iterdir()) == []


def test_a_key_is_private_and_never_replaced(key_file):
    key = key_file.read_text()

    with pytest.raises(CommandError, match="File exists"):
        new_key(key_file)

    assert (key_file.read_text(), key_file.stat().st_mode & 0o077) == (key, 0)
