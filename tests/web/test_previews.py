"""A button that confirms a preview does only what the screen says."""

from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.cast import signed_in
from tests.web.pages import press, url
from tests.withdrawals.helpers import active

EDITED = "you edited the form"


@pytest.fixture
def admin(team):
    return signed_in(team.admin)


@pytest.fixture
def yesterday(agent):
    with time_machine.travel(timezone.now() - timedelta(days=2)):
        agent.remember("Ann has a cat")
    agent.remember("Mei sails")
    return f"{timezone.now() - timedelta(days=1):%Y-%m-%dT%H:%M}"


def test_a_withdrawal_with_another_period(admin, yesterday):
    page = press(admin.get(url("withdraw", agent="scribe")), "Withdraw it all", since=yesterday)
    assert (EDITED in page.text, active()) == (True, ["Ann has a cat", "Mei sails"])
    # A browser may spell the same moment in another way.
    press(page, "Withdraw it all", since=f"{yesterday}:00")
    assert active() == ["Ann has a cat"]


def test_previewing_again_changes_nothing(admin, yesterday):
    page = admin.get(url("withdraw", agent="scribe"))
    for typed, steps in (({}, 2), ({"since": yesterday}, 1)):
        page = press(page, "Preview", **typed)
        assert (len(page.context["plan"].steps), EDITED in page.text, len(active())) == (steps, False, 2)


def test_a_choice_that_is_no_longer_valid(admin, yesterday):
    page = press(admin.get(url("withdraw", agent="scribe")), "Withdraw it all", since="soon")
    assert (page.status_code, len(active())) == (422, 2)


@pytest.mark.parametrize(("name", "query"), [("rewind_workspace", {}), ("rewind_agent", {"agent": "scribe"})])
def test_a_rollback_to_another_moment(admin, yesterday, name, query):
    page = press(admin.get(url(name, to="2020-01-01T00:00", **query)), "Roll back 2 memories", to=yesterday)
    assert (EDITED in page.text, "Roll back 1 memory" in page.text, len(active())) == (True, True, 2)


def test_another_prune_policy(team, admin):
    tried = {"prune_below_trust": 0.45, "spare_from_importance": 0.15, "unused_days": 40, "grace_days": 9}
    page = press(admin.get(url("map", **tried)), "Save this policy", unused_days=50)
    assert (EDITED in page.text, team.admin.actor.workspace.policy_overrides) == (True, {})
    press(page, "Save this policy")
    assert team.admin.actor.workspace.policy.unused_days == 50
