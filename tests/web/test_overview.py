from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memoryhub.reports.outcomes import Approval
from tests.cast import signed_in
from tests.web.pages import buttons, count_queries, press, url


def row_of(page, kind):
    return next(row for row in page.context["kinds"] if row.kind == kind)


def decide_a_lesson(team, text, action):
    team.agent.remember(text, kind="lesson")
    proposal = team.reviewer.proposals()[0]
    assert team.reviewer.decide(proposal, action).status_code == 200
    return proposal


def test_it_says_what_is_waiting(browser, conflict):
    page = browser.get(url("overview")).text
    assert "1 proposal is waiting" in page
    assert url("inbox", kind="conflict") in page


@pytest.mark.slow
def test_the_rate_counts_this_workspaces_standing_decisions(browser, team, outsiders):
    with time_machine.travel(timezone.now() - timedelta(days=31)):
        decide_a_lesson(team, "Check the tide first", "reject")
    decide_a_lesson(team, "Check the ropes first", "approve")
    decide_a_lesson(outsiders, "Check the sails first", "approve")
    team.reviewer.undo(decide_a_lesson(team, "Check the lamps first", "approve"))
    page = browser.get(url("overview"))
    row = row_of(page, "admit")
    assert (row.waiting, row.recent, row.all_time) == (1, Approval(agreed=1), Approval(agreed=1, rejected=1))
    assert "<b>50%</b>" in page.text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("button", "counted"),
    [
        ("Keep this one", Approval(agreed=1)),
        ("Keep both", Approval(neither=1)),
        ("Not a conflict", Approval(rejected=1)),
    ],
)
def test_what_counts_as_agreeing(browser, conflict, button, counted):
    press(browser.get(url("inbox")), button)
    assert row_of(browser.get(url("overview")), "conflict").all_time == counted


@pytest.mark.slow
def test_turning_a_kind_off_withdraws_its_cards_and_decides_nothing(team, conflict):
    team.set_policy(grace_days=3)
    page = press(signed_in(team.admin).get(url("overview")), "Save sensitivity", conflict="off")
    assert team.admin.actor.workspace.policy_overrides == {"grace_days": 3, "sensitivity": {"conflict": "off"}}
    assert "Nothing is waiting" in page.text
    assert row_of(page, "conflict").all_time == Approval()


def test_the_other_policy_forms_keep_the_sensitivity(team):
    team.set_policy(sensitivity={"merge": "low"})
    admin = signed_in(team.admin)
    press(admin.get(url("settings")), "Save", identity_tokens="400")
    admin.post(url("map", prune_below_trust=0.3, spare_from_importance=0.15, unused_days=30, grace_days=3))
    saved = team.admin.actor.workspace.policy_overrides
    assert saved == {"sensitivity": {"merge": "low"}, "identity_tokens": 400, "grace_days": 3}


def test_an_unknown_level_saves_nothing(team):
    page = press(signed_in(team.admin).get(url("overview")), "Save sensitivity", merge="loud", prune="off")
    assert page.status_code == 422
    assert "Select a valid choice" in page.text
    assert team.admin.actor.workspace.policy_overrides == {}


def test_others_only_read(browser, team):
    team.set_policy(sensitivity={"merge": "low"})
    page = browser.get(url("overview"))
    assert buttons(page) == ["Sign out"]
    assert "Normal" in page.text
    assert browser.post(url("overview")).status_code == 403


@pytest.mark.slow
@pytest.mark.parametrize("decisions", [1, 4])
def test_it_takes_a_fixed_number_of_queries(browser, team, decisions):
    for number in range(decisions):
        decide_a_lesson(team, f"Lesson number {number}", "approve")
    assert count_queries(browser, url("overview")) == 29
