from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from memoryhub.errors import Unavailable
from memoryhub.models import Backup, Workspace
from memoryhub.queries.backup_progress import backup_lock
from memoryhub.queries.backups import backup_health, list_backups
from tests.backups.helpers import admin_of, back_up

pytestmark = pytest.mark.usefixtures("last_day_of_june")


@pytest.fixture
def last_day_of_june(time_machine):
    time_machine.move_to(datetime(2027, 6, 30, 12, tzinfo=UTC))


def catalogue(*days_ago, memories=0, state=Backup.State.VERIFIED):
    times = [timezone.now() - timedelta(days=days) for days in days_ago]
    backups = Backup.objects.bulk_create(
        Backup(
            file_name=f"{at:%Y-%m-%d}",
            created_at=at,
            snapshot_at=at,
            state=state,
            expected_counts={"memories": memories},
        )
        for at in times
    )
    for backup in backups:
        backup.path.parent.mkdir(exist_ok=True)
        backup.path.touch()
    return backups


def test_a_new_installation_has_a_day_to_make_its_first_backup():
    admin_of("Harbour Books")
    assert not backup_health().overdue

    Workspace.objects.update(created_at=timezone.now() - timedelta(days=2))
    assert backup_health().overdue


def test_health_follows_the_latest_attempt_and_the_last_verified_backup():
    (old,) = catalogue(3)
    (failure,) = catalogue(2, state=Backup.State.FAILED)
    health = backup_health()
    assert (health.last_verified, health.age.days, health.failure, health.overdue) == (old, 3, failure, True)

    (recent,) = catalogue(1)
    health = backup_health()
    assert (health.last_verified, health.failed, health.overdue) == (recent, False, False)


def test_a_run_counts_as_running_only_while_its_process_lives():
    catalogue(0, state=Backup.State.RUNNING)

    with backup_lock():
        assert (backup_health().running, backup_health().failed) == (True, False)

    assert not backup_health().running
    assert "interrupted" in backup_health().failure.error


def test_clean_up_keeps_days_weeks_months_and_files_of_others(backup_folder):
    catalogue(*range(1, 500))
    (backup_folder / "copied-here").touch()

    new = back_up()

    days = {f"2027-06-{day}" for day in range(24, 30)}
    weeks = {"2027-06-20", "2027-06-13"}
    months = {f"2026-{day}" for day in ("07-31", "08-31", "09-30", "10-31", "11-30", "12-31")}
    months |= {f"2027-{day}" for day in ("01-31", "02-28", "03-31", "04-30", "05-31")}
    assert {backup.file_name for backup in list_backups()} == {new.file_name} | days | weeks | months
    assert set(backup_folder.iterdir()) == {backup_folder / "copied-here", *(backup.path for backup in list_backups())}


def test_a_sharp_fall_is_reported_and_keeps_every_older_backup():
    catalogue(1, 2)
    before_the_wipe = catalogue(*range(3, 60), memories=500)

    back_up()

    assert all(backup.has_file for backup in before_the_wipe)
    assert backup_health().fell_from == before_the_wipe[0]


def test_a_failed_backup_cleans_up_nothing(monkeypatch):
    def refuse(*_arguments):
        raise OSError(5, "Input/output error")

    old = catalogue(*range(1, 60))
    monkeypatch.setattr("os.fsync", refuse)

    with pytest.raises(Unavailable):
        back_up()

    assert all(backup.has_file for backup in old)
