import os
import socket
from contextlib import contextmanager
from datetime import timedelta
from uuid import uuid4

import pytest
from botocore.exceptions import BotoCoreError, ClientError
from django.utils import timezone

from memoryhub.backups.alarms import Alarm, backup_alarms
from memoryhub.backups.bucket import Bucket
from memoryhub.backups.catalogue import backup_health
from memoryhub.backups.copying import copy_ledger
from memoryhub.backups.drills import run_drill_job
from memoryhub.backups.erased import backups_with_erased_content, out_of_reach
from memoryhub.backups.rewriting import run_rewrite_job
from memoryhub.environment import BucketSettings
from memoryhub.erasure.erasing import erase_memory
from memoryhub.erasure.ledger import LEDGER_NAME, ledger_path, read_ledger, write_ledger
from memoryhub.errors import Unavailable
from memoryhub.models import Backup
from tests.backups.catalogue import fresh, plan
from tests.backups.helpers import back_up, opened, plain_bytes, restore, unplugged, write
from tests.hub import eventually
from tests.seaweed import ACCESS_KEY, SECRET_KEY, seaweed

pytestmark = pytest.mark.slow

services = pytest.mark.services


@pytest.fixture(scope="module")
def server():
    def is_ready():
        try:
            return Bucket(address)._client.create_bucket(Bucket=address.name)
        except (BotoCoreError, ClientError):
            return False

    with seaweed() as endpoint:
        keys = {"access_key": ACCESS_KEY, "secret_key": SECRET_KEY}
        address = BucketSettings(url=f"{endpoint}/backups", **keys)
        eventually(is_ready)
        yield address


@pytest.fixture
def bucket(server, settings):
    settings.BACKUP_BUCKET = server.model_copy(update={"url": f"{server.url}/{uuid4()}/備份/"})
    return Bucket(settings.BACKUP_BUCKET)


@pytest.fixture
def locked_out(bucket, settings):
    @contextmanager
    def with_a_wrong_secret():
        right = settings.BACKUP_BUCKET
        settings.BACKUP_BUCKET = right.model_copy(update={"secret_key": "wrong"})
        yield
        settings.BACKUP_BUCKET = right

    return with_a_wrong_secret


@pytest.fixture
def stored(bucket, tmp_path):
    def unpacked(backup):
        return opened(path) if bucket.fetch(f"{backup.file_name}.age", path := tmp_path / "fetched") else None

    return unpacked


@services
def test_a_backup_is_copied_whatever_aws_settings_are_about(bucket, stored, ada, monkeypatch):
    for name in ("AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_DEFAULTS_MODE"):
        monkeypatch.setenv(name, "not-ours")

    backup = back_up()

    assert (backup.is_copied, stored(backup)) == (True, plain_bytes(backup.path))
    assert bucket.names() == {f"{backup.file_name}.age", LEDGER_NAME}


@services
def test_a_large_file_goes_in_parts_and_one_that_reads_back_differently_fails(bucket, tmp_path, monkeypatch):
    large, other = tmp_path / "large", tmp_path / "other"
    large.write_bytes(os.urandom(9 << 20))
    other.write_bytes(b"Something else")
    bucket.put("large", large)

    upload = bucket._client.upload_file
    monkeypatch.setattr(bucket._client, "upload_file", lambda _path, **address: upload(str(other), **address))
    with pytest.raises(Unavailable, match="reads back differently"):
        bucket.put("large", large)


@services
def test_a_failed_copy_is_an_alarm_until_a_later_round_makes_it(stored, locked_out, owner):
    with locked_out():
        backup = back_up()
    assert (backup.is_good, backup_alarms(owner)) == (True, [Alarm.COPY])
    assert "SignatureDoesNotMatch" in backup_health().copy_errors[0]

    run_drill_job("")

    assert (backup_alarms(owner), stored(backup)) == ([], plain_bytes(backup.path))


@services
def test_the_safety_backup_of_a_restore_is_copied(stored, backup):
    safety = restore(backup.path).safety_backup

    assert stored(safety) == plain_bytes(safety.path)


@services
def test_the_clean_up_removes_copies_too_and_forgets_none(stored, locked_out):
    plan(keep_days=1, keep_weeks=0, keep_months=0)
    old = back_up(), back_up()
    Backup.objects.update(created_at=timezone.now() - timedelta(days=30))

    with locked_out():
        back_up()
    assert all(map(stored, old))

    run_drill_job("")
    back_up()
    assert [(backup.has_file, stored(backup)) for backup in old] == [(False, None)] * 2


@services
def test_the_ledger_is_merged_and_a_rewrite_replaces_the_copy(bucket, stored, locked_out, ada, owner, tmp_path):
    memory = write(ada, "Bo keeps a quokka")
    backup = back_up()
    erase_memory(memory.id, actor=ada)
    (ours,) = read_ledger(ledger_path())
    theirs, remote = ours.model_copy(update={"id": uuid4()}), tmp_path / "remote"
    write_ledger(remote, [theirs])
    bucket.put(LEDGER_NAME, remote)

    with locked_out():
        copy_ledger()
        assert backup_alarms(owner) == [Alarm.COPY]
        run_rewrite_job("olive")
    assert (backups_with_erased_content(), bool(fresh(backup).rewrite_error)) == ([backup], True)

    run_rewrite_job("olive")

    assert (backup_alarms(owner), stored(backup)) == ([], plain_bytes(backup.path))
    assert b"quokka" not in plain_bytes(backup.path)
    bucket.fetch(LEDGER_NAME, remote)
    assert read_ledger(remote) == [theirs, ours]


@services
def test_the_folder_and_the_bucket_fail_apart(stored, locked_out, drive):
    with unplugged(drive):
        first = back_up()
        with locked_out():
            run_drill_job("")
            assert len(backup_health().copy_errors) == 2
    with locked_out():
        second = back_up()

    assert stored(first) == plain_bytes(first.path)
    assert opened(drive / f"{second.file_name}.age") == plain_bytes(second.path)
    assert len(backup_health().copy_errors) == 1


@services
def test_a_drill_reads_the_bucket_and_replaces_a_rotted_copy(bucket, stored, tmp_path):
    backup = back_up()
    (rot := tmp_path / "rot").write_bytes(b"Rot")
    bucket.put(f"{backup.file_name}.age", rot)

    run_drill_job(f"{backup.id} olive")

    assert "damaged" in backup.checks.get(place=bucket.address).error
    assert stored(backup) == plain_bytes(backup.path)


@services
def test_a_bucket_that_is_set_no_more_is_out_of_reach(bucket, ada, settings):
    memory = write(ada, "Bo keeps a quokka")
    back_up()
    settings.BACKUP_BUCKET = None

    erase_memory(memory.id, actor=ada)
    run_rewrite_job("")

    assert (backups_with_erased_content(), [file.place for file in out_of_reach()]) == ([], [bucket.address])


@pytest.fixture
def configure(monkeypatch):
    def configure(url, access_key=ACCESS_KEY):
        for name, value in {"URL": url, "ACCESS_KEY": access_key, "SECRET_KEY": SECRET_KEY}.items():
            monkeypatch.setenv(f"MEMORYHUB_BACKUP_S3_{name}", value)
        return BucketSettings.read_if_set()

    return configure


def test_a_bucket_that_is_down_leaves_the_backup_verified(configure, settings, monkeypatch):
    monkeypatch.setattr("memoryhub.backups.bucket.ATTEMPTS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.BACKUP_BUCKET = configure(f"http://127.0.0.1:{deaf.getsockname()[1]}/backups/hub/")
        backup = back_up()

    assert (settings.BACKUP_BUCKET.name, settings.BACKUP_BUCKET.prefix) == ("backups", "hub/")
    assert backup.is_good
    assert "Could not connect" in backup_health().copy_errors[0]


@pytest.mark.parametrize(
    "given", [("http://127.0.0.1/backups", ""), ("http://127.0.0.1/",), ("s3://backups",), ("http://a:b@127.0.0.1/c",)]
)
def test_incomplete_settings_are_named(configure, given):
    with pytest.raises(Unavailable, match="MEMORYHUB_BACKUP_S3_URL"):
        configure(*given)
