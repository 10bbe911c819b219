"""Version numbers after a restore, and whatever must cope with the gap that it leaves."""

from datetime import UTC, datetime

import pytest

from memoryhub.memories.vouching import vouched_among
from memoryhub.models import Changeset, Memory, Workspace
from memoryhub.review.decisions import undo_changeset
from tests.backups.helpers import admin_of, back_up, restore, write
from tests.cast import Team, signed_in
from tests.files.exporting.helpers import exported, imported
from tests.restoring.helpers import move_to_new_machine, reword
from tests.web.pages import url
from tests.withdrawals.helpers import active, merge, undo, withdraw

pytestmark = pytest.mark.slow


def numbers(caller, memory):
    return [one["version"] for one in caller.ok("GET", f"/memories/{memory['id']}/versions")["items"]]


@pytest.fixture
def cat(agent):
    """At version 1, as after a restore that took away the numbers up to 40."""
    Workspace.objects.update(version_floor=40)
    return agent.remember("Ann has a cat")


def test_the_lost_numbers_are_skipped_and_unchanged_words_keep_theirs(agent, reviewer):
    cat = agent.remember("Ann has a cat")
    backup = back_up()
    for pet in ("dog", "newt"):
        agent.edit(cat, text=f"Ann has a {pet}")

    restore(backup.path)

    page = signed_in(reviewer).post(url("correct_memory", cat["id"]), {"version": 3, "text": "Ann has two newts"})
    assert (page.status_code, "Ann has a cat" in page.text, "Ann has two newts" in page.text) == (409, True, True)
    assert agent.send("PATCH", f"/memories/{cat['id']}", {"version": 3, "text": "Ann has two newts"}).status_code == 409
    assert agent.ok("PATCH", f"/memories/{cat['id']}", {"version": 1, "text": "Ann has an owl"})["version"] == 4
    assert numbers(agent, cat) == [1, 4]


def test_a_new_machine_numbers_by_the_clock(settings, tmp_path, time_machine):
    time_machine.move_to(datetime(2026, 1, 2, tzinfo=UTC), tick=False)
    ada = admin_of("Harbour Books")
    cat = write(ada, "Ann has a cat")

    restore(move_to_new_machine(back_up(), settings, tmp_path))

    assert reword(ada, cat, "Ann has a dog").version == 24 * 60 * 60 + 1
    assert write(ada, "Bo rows").version == 1


def test_an_edit_is_undone_across_the_gap(cat, agent, reviewer):
    agent.edit(cat, text="Ann has a dog")
    undo_changeset(Changeset.objects.get().id, actor=reviewer.actor)
    assert (active(), numbers(agent, cat)) == (["Ann has a cat"], [1, 41, 42])


def test_a_person_who_undoes_an_agent_vouches_across_the_gap(agent, reviewer):
    cat = agent.remember("Ann has a cat")
    agent.edit(cat, text="Ann has a dog")
    Workspace.objects.update(version_floor=40)
    undo_changeset(Changeset.objects.get().id, actor=reviewer.actor)
    assert vouched_among(Memory.objects.all())


def test_a_withdrawal_is_undone_across_the_gap(cat, team):
    withdrawal = withdraw(team.admin, agent="scribe")
    undo(team.admin, withdrawal)
    assert active() == ["Ann has a cat"]


def test_a_reference_that_stays_across_the_gap_is_not_the_documents_doing(team, agent):
    cat = agent.remember("Ann has a cat", source_ref="pets.md")
    since = datetime.now(UTC).isoformat()
    Workspace.objects.update(version_floor=40)
    team.reviewer.edit(cat, tags=["pets"])
    assert team.admin.ok("POST", "/withdrawals/preview", {"source_ref": "pets.md", "since": since})["steps"] == []


def test_a_history_with_a_gap_is_exported_imported_and_caught_up(cat, team, agent):
    market = Team("Night Market")
    for pet in ("dog", "newt"):
        agent.edit(cat, text=f"Ann has a {pet}")
        imported(market, exported(team))
    versions = market.workspace.memories.get().versions.order_by("number")
    assert [(one.number, one.text[10:]) for one in versions] == [(1, "cat"), (41, "dog"), (42, "newt")]


def test_what_was_merged_across_the_gap_can_be_erased(cat, team, agent):
    other = agent.remember("Ann keeps a cat called Biscuit")
    merge(team.reviewer, cat, other)
    team.admin.ok("DELETE", f"/memories/{other['id']}", erase=True)
    assert not Memory.objects.filter(text__contains="Biscuit").exists()
