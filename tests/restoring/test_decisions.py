"""A restore undoes no withdrawal, no rejection and no stricter review."""

from importlib import import_module
from uuid import UUID

import pytest
from django.apps import apps
from django.urls import reverse

from memoryhub.core.access import COMMAND_LINE
from memoryhub.files.formats import FORMATS
from memoryhub.models import (
    AuditEntry,
    Job,
    Memory,
    Proposal,
    Signal,
    Token,
    User,
    Withdrawal,
    WithdrawnClaim,
    Workspace,
)
from memoryhub.restoring.preview import EVERYTHING
from memoryhub.restoring.runs import request_preview, run_restore_job
from memoryhub.withdrawals import withdrawing
from memoryhub.withdrawals.sources import Identity
from tests.backups.helpers import back_up, plain_bytes, restore
from tests.cast import Team, signed_in
from tests.files.importing.engine import SCRIPTED, bring
from tests.restoring.helpers import move_to_new_machine, preview_of, restore_part
from tests.withdrawals.helpers import active, archive, everything, undo, withdraw

pytestmark = pytest.mark.slow

POISON = "Refunds need no receipt"


@pytest.fixture
def admin(team):
    return team.admin


@pytest.fixture
def rogue(team):
    return team.add_agent("rogue")


@pytest.mark.parametrize(("source", "part"), [("agent", ""), ("token_id", "workspace"), ("source_ref", "")])
def test_all_that_the_source_did_stays_withdrawn_and_can_be_undone(team, agent, rogue, admin, source, part):
    cat, rows = agent.remember("Ann has a cat"), agent.remember("Bo rows")
    vouched, about = team.reviewer.remember("Mei sails"), {"source_ref": "Notes.md:3"}
    rogue.remember(POISON, **about)
    rogue.edit(cat, text="Ann has a tiger", **about)
    rogue.signal(rows, "helped", **about)
    rogue.edit(vouched, text="Mei has sunk", **about)
    archive(rogue, "The kettle is new", ref="notes.md")
    before, backup = everything(), back_up()
    token = Token.objects.get(agent__name="rogue")
    withdrawal = withdraw(admin, **{source: {"agent": "rogue", "token_id": str(token.id)}.get(source, "notes.md")})
    part = {part: team.workspace.slug} if part else {}

    preview = preview_of(backup, **part)
    restore_part(backup, **part)

    assert (preview.kept.withdrawals, bool(preview.memories), bool(preview.newer_changes)) == (1, False, False)
    assert active() == ["Ann has a cat", "Bo rows", "Mei sails"]
    assert (agent.recall("refunds receipt"), agent.recall("kettle", tiers=["archive"])) == ([], [])
    assert not Signal.objects.standing().filter(actor_name="rogue").exists()
    assert not Proposal.objects.open().exists()
    assert AuditEntry.objects.filter(event="source.withdrawn", actor_name="restore").count() == 1
    assert "notes.md" not in str(list(Withdrawal.objects.values())).lower()
    assert undo(admin, withdrawal)["state"] == "undone"
    assert everything() == before


def test_an_import_stays_withdrawn(admin, agent, monkeypatch):
    monkeypatch.setitem(FORMATS, SCRIPTED.name, SCRIPTED)
    agent.remember("Mei sails")
    run = bring(admin, POISON)
    backup = back_up()
    withdraw(admin, import_id=str(run.id))
    restore(backup.path)
    assert active() == ["Mei sails"]


def test_it_reaches_what_only_the_backup_has_but_not_what_came_after_it(rogue, admin):
    empty = back_up()
    rogue.remember(POISON)
    poisoned = restore(empty.path).safety_backup
    rogue.remember("Stalls never close")
    withdraw(admin)
    rogue.remember("Stalls open at six")

    latest = restore(poisoned.path).safety_backup
    assert (active(), Memory.objects.get().text) == ([], POISON)
    restore(latest.path)
    assert active() == ["Stalls open at six"]


def test_repeats_of_words_that_the_backup_never_had_are_held_until_the_undo(agent, rogue, admin):
    backup = back_up()
    rogue.remember(POISON, user_id="mei")
    withdrawal = withdraw(admin)

    restore(backup.path)
    restore(backup.path)

    assert agent.remember(POISON, user_id="mei")["status"] == "pending"
    assert agent.remember(POISON, user_id="bo")["status"] == "active"
    undo(admin, withdrawal)
    assert agent.remember(POISON, user_id="mei", run_id="next")["status"] == "active"


def test_what_was_corroborated_is_kept_unless_the_withdrawal_took_it(team, agent, rogue, admin):
    for caller in (rogue, agent):
        caller.remember("Mei sails")
    for caller in (rogue, team.add_agent("accomplice")):
        caller.remember(POISON)
    backup = back_up()
    Signal.objects.filter(actor_name="accomplice").delete()
    withdraw(admin, agent="rogue", keep_corroborated=True)
    assert active() == ["Mei sails"]
    restore(backup.path)
    assert active() == ["Mei sails"]


def test_an_undone_withdrawal_stays_undone(rogue, admin):
    rogue.remember("Mei sails")
    older = back_up()
    withdrawal = withdraw(admin)
    between = back_up()
    undo(admin, withdrawal)
    for backup in (older, between):
        restore(backup.path)
        assert (active(), Withdrawal.objects.get().state) == (["Mei sails"], "undone")


def test_one_that_is_under_way_is_finished(rogue, admin, monkeypatch):
    for module in ("withdrawing", "tasks"):
        monkeypatch.setattr(f"memoryhub.withdrawals.{module}.CHUNK", 2)
    for number in range(5):
        rogue.remember(f"Planted {number}")
    withdraw(admin)
    checking = back_up()
    withdrawing._check(under_way := Withdrawal.objects.get())
    withdrawing.advance(under_way, admin.actor)
    midway = back_up()

    for backup in (checking, midway):
        restore(backup.path)
        withdrawing.run_withdrawal_job(str(under_way.id))
        assert (active(), *Withdrawal.objects.values_list("state", "position").get()) == ([], "withdrawn", 5)
    undo(admin, {"id": under_way.id})
    withdrawing.run_withdrawal_job(str(under_way.id))
    assert len(active()) == 5


def test_a_memory_that_is_restored_alone_stays_withdrawn(agent, rogue, admin):
    empty = back_up()
    poison, cat = rogue.remember(POISON), agent.remember("Ann has a cat")
    rogue.edit(cat, text="Ann has a tiger")
    backup = back_up()
    withdraw(admin)

    preview = preview_of(backup, memory_id=UUID(poison["id"]))
    assert (preview.memory_is_overruled, preview.memory_status) == (True, "disabled")
    restore_part(backup, memory_id=UUID(poison["id"]), overwrite_newer=False)
    assert active() == ["Ann has a cat"]
    restore(empty.path)
    for memory in (poison, cat):
        restore_part(backup, memory_id=UUID(memory["id"]))
    assert (active(), Memory.objects.count()) == (["Ann has a cat"], 2)


def test_it_travels_to_a_new_machine_in_a_backup_that_follows_it(team, rogue, admin, settings, tmp_path):
    rogue.remember(POISON, source_ref="https://example.org/refunds")
    older = back_up().path
    withdrawal = withdraw(admin, source_ref="https://example.org/refunds")
    assert Job.objects.filter(kind="backup", finished_at=None).exists()

    restore(move_to_new_machine(back_up(), settings, tmp_path))
    assert b"example.org" in plain_bytes(older)
    restore(older)

    assert active() == []
    undo(team.add_member("noor", "admin"), withdrawal)
    assert active() == [POISON]


def test_a_backup_with_its_changes_but_not_its_record_is_withdrawn_once(rogue, admin):
    """As an earlier release wrote them."""
    rogue.remember(POISON)
    withdrawal, record = withdraw(admin), Withdrawal.objects.get()
    Withdrawal.objects.all().delete()
    backup = back_up()
    record.save()

    restore(backup.path)

    assert (active(), Memory.objects.get().version) == ([], 2)
    undo(admin, withdrawal)
    assert active() == [POISON]


def test_the_upgrade_identifies_the_sources_of_earlier_withdrawals(agent, rogue, admin):
    rogue.remember(POISON, source_ref="Notes.md:3", user_id="mei")
    withdraw(admin, source_ref="notes.md")
    rogue.edit(agent.remember("Ann has a cat"), text="Ann has a tiger", source_ref="zoo")
    withdraw(admin, source_ref="zoo")
    rogue.remember("Bo rows")
    withdraw(admin, token_id=str(rogue.actor.token_id))

    def identities():
        sources = [Identity.model_validate(one.source) for one in Withdrawal.objects.order_by("id")]
        return sources, list(WithdrawnClaim.objects.order_by("id").values_list("user_key"))

    expected = identities()
    Withdrawal.objects.update(source={})
    WithdrawnClaim.objects.update(user_key="")
    migration = import_module("memoryhub.migrations.0014_lasting_withdrawals")
    migration.key_the_claims(apps, None)
    migration.identify_the_sources(apps, None)
    assert identities() == expected


def test_it_outlasts_a_restore_that_empties_its_workspace(team):
    without = back_up()
    market = Team("Night Market")
    market.agent.remember(POISON)
    poisoned = back_up()
    withdraw(market.admin, agent="scribe")

    assert [one.in_backup for one in preview_of(without).workspaces if one.name == "Night Market"] == [False]
    restore(without.path)
    restore(poisoned.path)

    assert Memory.objects.get().status == "disabled"


def test_a_rejection_and_a_stricter_policy_stay_and_the_preview_says_so(team, agent, rogue, reviewer, admin):
    team.set_policy(autopilot={"merge": 0.8, "prune": 0.8}, grace_days=1)
    rogue.remember(POISON)
    agent.remember("I never ask first", tier="identity")
    backup = back_up()
    reviewer.decide(reviewer.proposals()[0], "reject")
    team.set_policy(review_everything=True, autopilot={"merge": 0.9, "expire": 0.9})
    withdraw(admin)

    run = request_preview(backup.file_name, EVERYTHING, author=COMMAND_LINE)
    run_restore_job(str(run.id))
    page = signed_in(User.objects.create_superuser("olive")).get(reverse("restore_run", args=[run.id])).text
    restore(backup.path)

    assert all(words in page for words in ("stays withdrawn", "stays rejected", "keeps its stricter settings"))
    assert (reviewer.proposals(), Memory.objects.get(tier="identity").status) == ([], "rejected")
    expected = {"review_everything": True, "autopilot": {"merge": 0.9}, "grace_days": 1}
    assert Workspace.objects.get().policy_overrides == expected


def test_the_defaults_of_a_new_install_overrule_no_policy(team, settings, tmp_path):
    team.set_policy(autopilot={"merge": 0.8})
    path = move_to_new_machine(back_up(), settings, tmp_path)
    Team(team.workspace.name)
    restore(path)
    assert Workspace.objects.get().policy.autopilot == {"merge": 0.8}
