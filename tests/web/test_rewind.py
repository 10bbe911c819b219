from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.cast import signed_in
from tests.web.pages import buttons, count_queries, press, url
from tests.withdrawals.helpers import active, undo, withdraw


@pytest.fixture
def admin(team):
    return signed_in(team.admin)


@pytest.fixture
def yesterday():
    return f"{timezone.now() - timedelta(days=1):%Y-%m-%dT%H:%M}"


@pytest.fixture
def old(agent):
    with time_machine.travel(timezone.now() - timedelta(days=2)):
        return agent.remember("Ann has a cat"), agent.remember("Bo rows")


@pytest.mark.slow
def test_previewing_confirming_and_undoing(admin, agent, old, yesterday):
    agent.edit(old[0], text="Ann has a dog")
    agent.ok("DELETE", f"/memories/{old[1]['id']}")
    agent.remember("Mei sails")
    preview = admin.get(url("rewind_workspace", to=yesterday))
    assert preview.context["counts"] == {"delete": 1, "restore": 1, "revert": 1}
    assert "<del>dog</del><ins>cat</ins>" in preview.text
    page = press(preview, "Roll back 3 memories")
    assert sorted(agent.recall("Ann Bo Mei")) == ["Ann has a cat", "Bo rows"]
    press(page, "Undo")
    assert sorted(agent.recall("Ann Bo Mei")) == ["Ann has a dog", "Mei sails"]


@pytest.mark.slow
def test_an_agent_goes_back_alone_and_what_another_now_says_is_skipped(team, admin, agent, old, yesterday):
    agent.ok("DELETE", f"/memories/{old[1]['id']}")
    team.add_agent("clerk").remember("Bo rows")
    agent.remember("Mei sails")
    preview = admin.get(url("rewind_agent", agent="scribe", to=yesterday))
    assert "another memory now says" in preview.text
    press(preview, "Roll back 1 memory")
    assert agent.recall("Bo Mei") == ["Bo rows"]


@pytest.mark.slow
def test_an_overtaken_preview_is_shown_afresh(admin, agent, yesterday):
    agent.remember("Mei sails")
    preview = admin.get(url("rewind_workspace", to=yesterday))
    agent.remember("Bo rows")
    fresh = press(preview, "Roll back 1 memory")
    assert (fresh.status_code, agent.recall("Mei")) == (409, ["Mei sails"])
    press(fresh, "Roll back 2 memories")
    assert agent.recall("Bo Mei") == []


def test_nothing_to_confirm_without_changes_or_a_good_moment(admin, yesterday):
    assert buttons(admin.get(url("rewind_workspace", to=yesterday))) == ["Sign out", "Preview"]
    for to in ("", "soon", "\0", "2026-02-30T10:00", "0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00"):
        page = admin.post(url("rewind_workspace", to=to))
        assert (page.status_code, "errorlist" in page.text) == (422, True)


def test_only_admins_roll_back_and_a_missing_name_is_not_everyone(admin, browser, yesterday):
    assert browser.post(url("rewind_workspace", to=yesterday)).status_code == 403
    assert browser.get(url("rewind_agent", agent="scribe")).status_code == 403
    assert admin.post(url("rewind_agent", to=yesterday)).status_code == 404


@pytest.mark.parametrize("rows", [1, 2])
def test_a_fixed_number_of_queries(admin, agent, old, yesterday, rows):
    for memory in old[:rows]:
        agent.edit(memory, tags=["new"])
    assert count_queries(admin, url("rewind_workspace", to=yesterday)) == 17


@pytest.fixture
def _no_backup(monkeypatch):
    monkeypatch.setattr("memoryhub.withdrawals.rewinding.safeguard", lambda **_about: None)


@pytest.mark.usefixtures("_no_backup")
def test_each_rollback_is_listed_and_can_be_undone_after_other_changes(team, admin, agent, old, yesterday):
    agent.edit(old[0], text="Ann has a dog")
    agent.edit(old[1], text="Bo swims")
    press(admin.get(url("rewind_agent", agent="scribe", to=yesterday)), "Roll back 2 memories")
    team.reviewer.edit(old[1], text="Bo rows on Sundays")
    for address in (url("rewind_workspace"), url("rewind_agent", agent="scribe")):
        page = admin.get(address)
        (listed,) = page.context["page"].items
        assert (listed.actor_name, listed.memories) == ("harbour-admin", 2)
        assert f"{listed.rewound_to:%Y-%m-%dT%H:%M}" == yesterday
        assert "The agent <bdi>scribe</bdi>, back to" in page.text
    assert signed_in(team.reviewer).post(url("undo_rewind", listed.id)).status_code == 403

    undone = press(page, "Undo")
    assert active() == ["Ann has a dog", "Bo rows on Sundays"]
    assert ("1 memory stays as it is" in undone.text, "Undo" in buttons(undone)) == (True, False)
    assert "already been undone" in press(page, "Undo").text


@pytest.mark.usefixtures("_no_backup")
def test_an_undo_leaves_no_memory_superseded_by_one_that_stays_out(team, admin, agent, old, yesterday):
    agent.remember("Ann has a dog", replaces=[old[0]["id"]])
    page = press(admin.get(url("rewind_workspace", to=yesterday)), "Roll back 2 memories")
    team.add_agent("clerk").remember("Ann has a dog")
    assert "all of its memories have changed" in press(page, "Undo").text
    assert active() == ["Ann has a cat", "Ann has a dog", "Bo rows"]


def test_the_preview_marks_and_counts_what_people_did(team, admin, agent, reviewer, old, yesterday):
    agent.remember("Mei sails")
    reviewer.edit(old[0], text="Ann has two cats")
    team.admin.signal(agent.remember("Kai paints"), "confirmed")
    winner, _loser = (agent.remember(f"Deploys are on {day}") for day in ("Tuesday", "Thursday"))
    (card,) = (card for card in team.scan() if card["kind"] == "conflict")
    reviewer.decide(card, "keep", keep=winner["id"])

    page = admin.get(url("rewind_agent", agent="scribe", to=yesterday))
    assert [(step.memory.text, step.people) for step, _changes in page.context["steps"]] == [
        ("Ann has two cats", ["harbour-reviewer"]),
        ("Kai paints", ["harbour-admin"]),
        ("Deploys are on Tuesday", ["harbour-reviewer"]),
        ("Deploys are on Thursday", ["harbour-reviewer"]),
        ("Mei sails", []),
    ]
    assert "decided on 4 of these" in page.text
    assert page.text.count("Undoes work by harbour-reviewer") == 3


def test_what_was_withdrawn_stays_so_until_the_withdrawal_is_undone(team, admin, agent, old, yesterday):
    rogue = team.add_agent("rogue")
    with time_machine.travel(timezone.now() - timedelta(hours=36)):
        rogue.remember("Mei sails")
        rogue.edit(old[0], text="Ann has a tiger")
    rogue.edit(old[0], text="Ann has a lion")
    rogue.edit(old[1], text="Bo sinks")
    withdrawal = withdraw(team.admin)
    team.reviewer.edit(old[1], text="Bo swims")

    page = admin.get(url("rewind_workspace", to=yesterday))
    plan = page.context["plan"]
    assert [step.then.text for step in plan.steps] == ["Bo rows"]
    assert [step.then.text for step in plan.withdrawn] == ["Ann has a tiger", "Mei sails"]
    assert "would undo a withdrawal" in page.text
    skipped = team.admin.ok("POST", "/rewind/preview", {"to": f"{yesterday}Z"})["skipped"]
    assert [step["is_withdrawn"] for step in skipped] == [True, True]

    undo(team.admin, withdrawal)
    assert admin.get(url("rewind_workspace", to=yesterday)).context["plan"].withdrawn == []
