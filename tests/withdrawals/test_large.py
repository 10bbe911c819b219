"""A withdrawal that a worker makes in stretches."""

import pytest

from memoryhub.errors import Paused
from memoryhub.models import AuditEntry, Job, Membership, Memory
from memoryhub.withdrawals import withdrawing
from memoryhub.withdrawals.withdrawing import advance, run_withdrawal_job
from tests.withdrawals.helpers import active, everything, undo, withdraw


@pytest.fixture
def backups(monkeypatch):
    made = []
    monkeypatch.setattr(withdrawing, "safeguard", lambda **about: made.append(about["trigger"]))
    return made


@pytest.fixture
def flood(monkeypatch, backups, rogue):
    for module in ("withdrawing", "tasks"):
        monkeypatch.setattr(f"memoryhub.withdrawals.{module}.CHUNK", 2)
    return [rogue.remember(f"Planted {number}") for number in range(5)]


@pytest.fixture
def midway(flood, admin, monkeypatch):
    withdrawal = withdraw(admin)

    def until_paused(under_way, actor):
        if under_way.position:
            raise Paused("A backup is being restored.")
        advance(under_way, actor)

    with monkeypatch.context() as patch:
        patch.setattr(withdrawing, "advance", until_paused)
        with pytest.raises(Paused):
            run_withdrawal_job(withdrawal["id"])
    assert len(active()) == 3
    return withdrawal


def finish(admin, withdrawal):
    for _delivery in range(2):
        run_withdrawal_job(withdrawal["id"])
    return admin.ok("GET", f"/withdrawals/{withdrawal['id']}")


def test_it_is_a_job_with_a_backup_first(flood, admin, backups):
    before, withdrawal = everything(), withdraw(admin)
    assert (withdrawal["state"], Job.objects.filter(kind="withdraw").count()) == ("checking", 1)
    assert finish(admin, withdrawal) == withdrawal | {"state": "withdrawn", "done": 5, "total": 5}
    assert (active(), backups) == ([], ["before_bulk_change"])
    assert AuditEntry.objects.filter(event="source.withdrawn").count() == 3
    assert undo(admin, withdrawal)["state"] == "undoing"
    assert (finish(admin, withdrawal)["state"], everything()) == ("undone", before)


def test_it_stops_if_the_preview_no_longer_holds(flood, admin, rogue):
    withdrawal = withdraw(admin)
    rogue.remember("One more")
    assert ("since the preview" in finish(admin, withdrawal)["error"], len(active())) == (True, 6)


def test_it_goes_on_after_a_pause_and_an_edit_does_not_escape_it(flood, midway, admin, rogue):
    rogue.edit(flood[-1], text="Planted anew")
    assert (finish(admin, midway)["state"], active()) == ("withdrawn", [])


def test_it_can_be_undone_midway(midway, admin):
    undo(admin, midway)
    assert (finish(admin, midway)["state"], len(active())) == ("undone", 5)


def test_it_stops_when_its_admin_is_one_no_longer(team, midway):
    Membership.objects.filter(role="admin").update(role="reviewer")
    assert "no longer an admin" in finish(team.add_member("noor", "admin"), midway)["error"]
    assert Memory.objects.active().count() == 3
