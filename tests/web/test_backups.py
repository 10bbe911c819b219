import pytest
from django.urls import reverse

from memoryhub import access
from memoryhub.models import Backup
from memoryhub.queries.backups import backup_health
from tests.cast import signed_in
from tests.web.pages import count_queries, press


def note_backup(state, *, expected, reloaded, **fields):
    counts = {"expected_counts": {"memories": expected}, "reloaded_counts": {"memories": reloaded}}
    stamp = access.SCHEDULE.stamp()
    return Backup.objects.create(file_name="nightly", trigger="scheduled", state=state, **counts, **fields, **stamp)


def test_only_the_owner_is_let_in(team):
    admin = signed_in(team.admin)
    assert admin.get(reverse("backups")).status_code == 403
    assert admin.post(reverse("backups")).status_code == 403
    assert not backup_health().queued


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
        note_backup("verified", expected=3, reloaded=3)
    assert count_queries(signed_in(owner), reverse("backups")) == 9
