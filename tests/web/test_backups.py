import io
from datetime import timedelta

import pyrage
import pytest
from django.urls import reverse
from django.utils import timezone

from memoryhub.backups.catalogue import backup_health, current_plan
from memoryhub.backups.file import BackupReader
from memoryhub.backups.keys import parse_keys
from memoryhub.backups.progress import Stage, backup_lock, report
from memoryhub.core import access, audit
from memoryhub.erasure.erasing import erase_memory
from memoryhub.erasure.ledger import ledger_path
from memoryhub.models import AuditEntry, Backup, BackupPlan, Job
from memoryhub.vocabulary import Event
from tests.backups.helpers import admin_of, back_up, write
from tests.cast import signed_in
from tests.web.pages import count_queries, press, url

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def stored_file(settings, tmp_path):
    settings.DATA_DIR = settings.BACKUP_DIR = tmp_path
    (tmp_path / "nightly").write_bytes(b"A backup's bytes")


def note_backup(state, *, expected, reloaded, **fields):
    counts = {"expected_counts": {"memories": expected}, "reloaded_counts": {"memories": reloaded}}
    stamp = access.SCHEDULE.stamp()
    return Backup.objects.create(file_name="nightly", trigger="scheduled", state=state, **counts, **fields, **stamp)


def test_only_the_owner_is_let_in(team):
    admin = signed_in(team.admin)
    assert admin.get(reverse("backups")).status_code == 403
    assert admin.post(reverse("backups")).status_code == 403
    backup = note_backup("verified", expected=3, reloaded=3)
    assert admin.get(reverse("download_backup", args=[backup.id])).status_code == 403
    assert {admin.get(reverse(name)).status_code for name in ("backup_key", "download_ledger")} == {403}
    addresses = [
        reverse(name) for name in ("backup_plan", "accept_fall", "rewrite_backups", "backup_folder", "backup_key")
    ]
    addresses += [reverse(name, args=[backup.id]) for name in ("verify_backup", "dismiss_failed_drill")]
    assert {admin.post(address).status_code for address in addresses} == {403}
    assert not backup_health().busy


def test_the_page_refreshes_only_while_a_backup_is_awaited(owner):
    page = signed_in(owner).get(reverse("backups"))
    assert "No verified backup yet" in page.text
    assert "every 2s" in page.text
    note_backup("verified", expected=3, reloaded=3)
    page = signed_in(owner).get(reverse("backups"))
    assert "every 2s" not in page.text
    assert "every 2s" in press(page, "Back up now").text
    assert backup_health().queued


def test_counts_and_failures_are_shown(owner):
    note_backup("verified", expected=1200, reloaded=1200)
    note_backup("failed", expected=1300, reloaded=1299, error="A row went missing.")
    page = signed_in(owner).get(reverse("backups")).text
    for words in ("Last verified backup", "1,200 memories", "Match", "1,299", "Differs", "A row went missing."):
        assert words in page


@pytest.mark.parametrize("rows", [1, 6])
def test_the_list_takes_a_fixed_number_of_queries(owner, rows):
    for _ in range(rows):
        note_backup("verified", expected=3, reloaded=3).checks.create()
    assert signed_in(owner).get(reverse("backups")).text.count("Verified again") == rows
    assert count_queries(signed_in(owner), reverse("backups")) == 20


@pytest.mark.parametrize(
    ("state", "fields", "words"),
    [
        ("failed", {}, "The last backup failed."),
        ("running", {}, "The last backup failed."),
        ("verified", {"snapshot_at": timezone.now() - timedelta(days=2)}, "A backup is overdue."),
        ("verified", {"check_error": "Rotten."}, "A stored backup failed its check."),
    ],
    ids=["failed", "killed", "overdue", "drill"],
)
def test_trouble_is_a_banner_for_everyone_with_details_for_the_owner(team, owner, state, fields, words):
    viewer = signed_in(team.viewer)
    assert "backups need attention" not in viewer.get(url("memories")).text

    note_backup(state, expected=3, reloaded=3, **fields)

    page = viewer.get(url("memories")).text
    assert ("backups need attention" in page, words in page, reverse("backups") in page) == (True, False, False)
    assert words in signed_in(owner).get(url("inbox")).text


def test_a_live_run_shows_its_progress_and_no_alarm(owner):
    note_backup("running", expected=3, reloaded=None)
    with backup_lock():
        report(Stage.RELOADING, 0.4)
        page = signed_in(owner).get(reverse("backups")).text

    assert ("scratch database… 40%" in page, "every 2s" in page, "failed" in page) == (True, True, False)


def test_the_plan_is_saved_and_a_bad_one_is_given_back(owner):
    page = signed_in(owner).get(reverse("backups"))

    refused = press(page, "Save plan", time_zone="../etc", keep_days="0", keep_weeks="9")
    assert (refused.status_code, refused.text.count("errorlist"), current_plan().keep_weeks) == (422, 2, 4)

    saved = press(refused, "Save plan", time_zone="Asia/Taipei", keep_days="2", at="04:30")
    assert ("04:30 Asia/Taipei" in saved.text, current_plan().keep_weeks) == (True, 9)


def test_a_fall_is_shown_and_accepted(owner):
    note_backup("verified", expected=3, reloaded=3)
    BackupPlan.objects.create(fall={"memories": [1200, 3]})
    page = signed_in(owner).get(reverse("backups"))
    assert ("sharp fall" in page.text, "fell from 1,200 to 3" in page.text) == (True, True)

    assert "sharp fall" not in press(page, "Accept the fall").text


def test_a_file_is_verified_again(owner):
    backup = note_backup("verified", expected=3, reloaded=3)

    press(signed_in(owner).get(reverse("backups")), "Verify again")

    assert Job.objects.get(kind="drill").key == f"{backup.id} owner"


def test_backups_from_before_a_restore_are_not_called_the_last(owner):
    note_backup("verified", expected=0, reloaded=0)
    audit.record(access.COMMAND_LINE, Event.BACKUP_RESTORED)
    assert "No verified backup yet" in signed_in(owner).get(reverse("backups")).text

    note_backup("verified", expected=3, reloaded=3)
    assert "Last verified backup" in signed_in(owner).get(reverse("backups")).text


def test_only_the_owner_is_reminded_and_choosing_a_folder_leads_to_the_key(team, owner, tmp_path_factory):
    note_backup("verified", expected=3, reloaded=3)
    assert "no second copy" not in signed_in(team.admin).get(url("memories")).text
    assert "no second copy" in signed_in(owner).get(url("memories")).text

    refused = press(signed_in(owner).get(reverse("backups")), "Save folder", folder="copies")
    assert (refused.status_code, "full path, such as" in refused.text) == (422, True)
    assert "AGE-SECRET-KEY-1" in press(refused, "Save folder", folder=str(tmp_path_factory.mktemp("drive"))).text

    page = signed_in(owner).get(reverse("backups")).text
    assert ("no second copy" in page, "same disk" in page) == (False, True)


def test_the_key_is_shown_until_it_is_saved_and_the_owner_may_change_their_mind(owner):
    def key_page():
        return signed_in(owner).get(reverse("backup_key"))

    key = key_page().context["key"]
    assert (key in key_page().text, "no-store" in key_page()["Cache-Control"]) == (True, True)

    press(key_page(), "I have saved the key")
    assert "AGE-SECRET" not in key_page().text
    assert "are not encrypted" in press(key_page(), "Do not encrypt").text
    assert "copies are encrypted" in press(key_page(), "Encrypt with the saved key").text

    page = press(key_page(), "Make a new key").text
    assert ("AGE-SECRET" in page, key in page, "Keep the old key" in page) == (True, False, True)


@pytest.mark.django_db(transaction=True)
def test_a_download_follows_the_key_and_is_named_after_an_erasure(owner):
    ada, browser = admin_of("Harbour"), signed_in(owner)
    memory = write(ada, "Bo keeps a quokka")
    backup = back_up()
    address = reverse("download_backup", args=[backup.id])

    key_page = browser.get(address, follow=True)
    assert "Download the backup of" in press(key_page, "I have saved the key").text
    download = browser.get(address)
    assert f"{backup.file_name}.age" in download["Content-Disposition"]
    plain = pyrage.decrypt(download.getvalue(), parse_keys(key_page.context["key"]))
    assert BackupReader(io.BytesIO(plain)).manifest.counts["memories"] == 1

    erase_memory(memory.id, actor=ada)
    assert f"{backup.file_name}.age" in browser.get(reverse("backups")).text
    assert browser.get(reverse("download_ledger")).getvalue() == ledger_path().read_bytes()
    downloads = AuditEntry.objects.filter(event__in=(Event.BACKUP_DOWNLOADED, Event.LEDGER_DOWNLOADED))
    assert [entry.actor_name for entry in downloads] == ["owner", "owner"]

    assert browser.get(address).status_code == 409
    backup.path.unlink()
    assert browser.get(address).status_code == 404


def test_backups_that_hold_erased_content_are_listed_and_rewritten(team, owner):
    memory = team.agent.remember("Bo keeps a quokka")
    note_backup("verified", expected=1, reloaded=1, snapshot_at=timezone.now(), rewrite_error="The disk is full.")
    erase_memory(memory["id"], actor=access.actor_for_user(owner, "harbour"))
    page = signed_in(owner).get(reverse("backups"))
    for words in ("1 backup still holds erased content", "kept until about", "The disk is full.", "Try again"):
        assert words in page.text

    for wanted, reached in [(url("memories"), url("memories")), ("//elsewhere.invalid/", reverse("backups"))]:
        assert page.client.post(reverse("rewrite_backups"), {"next": wanted}).url == reached
    assert Job.objects.filter(kind="rewrite", key="owner").exists()
