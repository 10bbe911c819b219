"""The Overview's concerns and charts, the agents' outcomes, and the census behind them."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from memoryhub.core import access
from memoryhub.models import Backup, Job, Proposal, User
from memoryhub.reports.outcomes import Approval, Outcomes, approval_by_kind
from memoryhub.review.decisions import decide
from memoryhub.schemas import Choice
from tests.cast import signed_in
from tests.web.pages import count_queries, url


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr("memoryhub.reports.census.MOST_COUNTED_LIVE", 0)


def overview(client):
    return client.get(url("overview")).context


def outcomes(client):
    return {agent.name: agent.outcomes for agent in client.get(url("agents")).context["agents"]}


def held(team, text):
    memory = team.agent.remember(text, kind="lesson", applies_when="At sea", basis="The log")
    return next(one for one in team.reviewer.proposals() if memory["id"] in one["memory_ids"])


def test_a_calm_workspace_says_so(browser):
    assert "Nothing else needs your attention" in browser.get(url("overview")).text


def test_each_concern_is_a_link(browser, team, conflict):
    Proposal.objects.update(assignee=team.reviewer.actor.name)
    team.reviewer.signal(team.agent.remember("Noor is allergic to nuts"), "matters")
    team.workspace.notices.create(kind="drift", subject="scribe", details={"since": "2024-03-04"})
    Job.objects.update(run_after=timezone.now() - timedelta(hours=1))
    Backup.objects.create(state="failed", trigger="manual")
    assert [concern.url for concern in overview(browser)["concerns"]] == [
        "#workers",
        "#backups",
        url("inbox", kind="conflict"),
        url("inbox", assignee=team.reviewer.actor.name),
        url("card", Proposal.objects.get(kind="conflict").id),
        url("agent_drift", agent="scribe", since="2024-03-04"),
        url("map_quadrant", quadrant="worth_confirming"),
    ]


def test_backup_details_are_the_owners(browser, owner):
    Backup.objects.create(state="failed", trigger="manual")
    assert "Failed or missing" not in browser.get(url("overview")).text
    page = signed_in(owner).get(url("overview"))
    assert "Failed or missing" in page.text
    assert page.context["concerns"][0].url == reverse("backups")


@pytest.mark.slow
def test_the_inbox_by_age_leaves_out_what_is_snoozed(browser, team):
    now = timezone.now()
    for days in (0, 2, 2.5, 40, 41):
        proposal = held(team, f"Check the ropes every {days} days")
        Proposal.objects.filter(pk=proposal["id"]).update(created_at=now - timedelta(days=days))
    Proposal.objects.filter(pk=proposal["id"]).update(snoozed_until=now + timedelta(days=1))
    assert [column.values[0] for column in overview(browser)["inbox_age"].columns] == [1, 2, 0, 0, 1]


@pytest.mark.parametrize(("zone", "last_days"), [("UTC", [1, 3, 3]), ("Asia/Kathmandu", [1, 2, 3])])
def test_growth_goes_by_the_viewers_days(browser, team, large, zone, last_days):
    User.objects.update(time_zone=zone)
    midnight_in_kathmandu = datetime(2024, 3, 4, 18, 15, tzinfo=UTC)
    for before in (timedelta(days=90), timedelta(seconds=1), timedelta()):
        memory = team.agent.store(f"Written {before} earlier")
        team.workspace.memories.filter(pk=memory.pk).update(created_at=midnight_in_kathmandu - before)
    with time_machine.travel(midnight_in_kathmandu + timedelta(hours=12)):
        team.scan()
    assert [column.values[0] for column in overview(browser)["growth"].columns[-3:]] == last_days


@pytest.mark.slow
def test_autopilot_is_shown_apart_and_left_out_of_the_rates(browser, team):
    team.reviewer.decide(held(team, "Check the tide first"), "reject")
    for text in ("Check the ropes first", "Check the lamps first"):
        decide(held(team, text)["id"], Choice(action="approve"), actor=access.system_in(team.workspace, "autopilot"))
    assert approval_by_kind(team.reviewer.actor) == {"admit": Approval(rejected=1)}
    assert "1 by people, 2 by autopilot" in overview(browser)["throughput"].summary


@pytest.mark.slow
def test_how_an_agents_writes_fared(browser, team, conflict, outsiders):
    team.reviewer.decide(team.reviewer.proposals()[0], "keep", keep=conflict[1]["id"])
    team.reviewer.decide(held(team, "Check the tide first"), "approve")
    team.reviewer.decide(held(team, "Coil every rope"), "reject")
    undone = held(team, "Light the lamps at dusk")
    team.reviewer.decide(undone, "approve")
    team.reviewer.undo(undone)
    team.reviewer.remember("The bakery shuts on Monday")
    outsiders.agent.remember("The tide turns at noon")
    assert outcomes(browser) == {"scribe": Outcomes(written=5, held=3, approved=1, rejected=1, superseded=1)}


def test_pruning_counts_until_it_is_undone(browser, team):
    team.agent.remember("The gull may be called Bo", observed_at=(timezone.now() - timedelta(days=900)).isoformat())
    (proposal,) = team.scan(grace=False)
    team.reviewer.decide(proposal, "approve")
    assert outcomes(browser)["scribe"] == Outcomes(written=1, pruned=1)
    team.reviewer.undo(proposal)
    assert outcomes(browser)["scribe"] == Outcomes(written=1)


@pytest.mark.slow
def test_a_large_store_is_read_from_its_census_and_says_so(browser, team, large):
    team.reviewer.decide(held(team, "Check the tide first"), "approve")
    pages = (url("overview"), url("agents"))
    assert all("have not been counted yet" in browser.get(page).text for page in pages)
    team.scan()
    team.agent.remember("The ferry leaves at six")
    assert all("were counted <time" in browser.get(page).text for page in pages)
    assert outcomes(browser)["scribe"] == Outcomes(written=1, held=1, approved=1)
    assert overview(browser)["reading"].figures.approvals == {"admit": Approval(agreed=1)}
    assert [count_queries(browser, page) for page in pages] == [21, 14]
