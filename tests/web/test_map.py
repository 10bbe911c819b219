from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memoryhub.reports.census import take_census
from memoryhub.reports.map import map_of
from memoryhub.search.entries import start_new_epoch
from memoryhub.web import map_plot
from memoryhub.worker.handlers import after_erasure
from tests.cast import signed_in
from tests.web.pages import buttons, count_queries, press, url

POLICY = {"prune_below_trust": 0.45, "spare_from_importance": 0.15, "unused_days": 30, "grace_days": 7}


@pytest.fixture
def corners(agent, reviewer):
    """One memory in each quadrant."""
    memories = {
        "worth_confirming": agent.remember("Mei named me <b>Scribe</b>", source="inferred"),
        "safe": agent.remember("Ann is allergic to nuts", source="stated"),
        "noise": agent.remember("Bo might like jazz", source="inferred"),
        "may_be_demoted": agent.remember("The printer is upstairs", source="stated"),
    }
    for name in ("worth_confirming", "safe"):
        reviewer.signal(memories[name], "matters")
    return memories


def texts(memories):
    return [memory.text for memory in memories]


def test_a_few_memories_are_dots_and_each_quadrant_lists_its_own(browser, corners):
    page = browser.get(url("map")).text
    assert "<b>Scribe" not in page
    for name, memory in corners.items():
        assert url("memory", memory["id"]) in page
        assert url("map_quadrant", quadrant=name) in page
        assert texts(browser.get(url("map_quadrant", quadrant=name)).context["page"].items) == [memory["text"]]


def test_many_memories_are_cells_that_lead_to_paged_lists(browser, agent, monkeypatch):
    monkeypatch.setattr(map_plot, "MOST_DOTS", 1)
    monkeypatch.setattr("memoryhub.web.map.PAGE_SIZE", 1)
    older, newer = agent.store("Bo rows"), agent.store("Ann sails")
    drawn = browser.get(url("map")).context["plot"]
    (only,) = drawn.bins
    assert (only.count, drawn.dots) == (2, [])
    first = browser.get(url("map_cell", **only.cell._asdict())).context["page"]
    second = browser.get(url("map_cell", **only.cell._asdict(), cursor=first.next)).context["page"]
    assert (first.items, second.items, second.next) == ([newer], [older], None)


def test_a_point_has_the_scores_of_its_memory_even_in_a_dispute(reviewer, conflict):
    points = [point for points in map_of(reviewer.actor).values() for point in points]
    assert len(points) == 2
    for point in points:
        memory = reviewer.read({"id": point.id})
        assert (point.trust, point.importance) == pytest.approx((memory["trust"], memory["importance"]), abs=0.01)


def test_the_preview_says_what_would_go_and_what_trust_alone_would_lose(browser, reviewer, corners):
    fellow = reviewer.remember("It was raining that day", source="inferred")
    for memory in (fellow, corners["worth_confirming"]):
        reviewer.edit(memory, arc="Naming")
    page = browser.get(url("map", **POLICY))
    forecast = page.context["forecast"]
    assert texts(forecast.noise.examples) == [corners["noise"]["text"]]
    assert texts(forecast.important.examples) == [corners["worth_confirming"]["text"]]
    assert texts(forecast.fellows.examples) == [fellow["text"]]
    assert "1 is still in its grace period" in page.text


@pytest.mark.slow
def test_the_preview_of_a_budget_is_what_the_workers_then_propose(team, browser, corners):
    policy = POLICY | {"prune_below_trust": 0.1, "memory_budget": 1}
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        forecast = browser.get(url("map", **policy)).context["forecast"]
        team.set_policy(**policy)
        proposed = sorted(card["kind"] for card in team.scan() if card["kind"] in ("prune", "demote"))
    assert (forecast.pruned_for_budget, forecast.demoted_for_budget, forecast.left_over_budget) == (1, 1, 1)
    assert proposed == ["demote", "prune"]


def test_only_an_admin_saves_and_the_other_settings_stay(team, browser):
    team.set_policy(identity_tokens=100)
    assert "Save this policy" not in buttons(browser.get(url("map", **POLICY)))
    assert browser.post(url("map", **POLICY)).status_code == 403
    preview = signed_in(team.admin).get(url("map", **POLICY))
    assert team.admin.actor.workspace.policy_overrides == {"identity_tokens": 100}
    press(preview, "Save this policy")
    assert team.admin.actor.workspace.policy_overrides == {"identity_tokens": 100, "prune_below_trust": 0.45}


def test_bad_input_is_explained(team):
    admin = signed_in(team.admin)
    for bad in ({"prune_below_trust": "nan"}, {"spare_from_importance": 0.1}, {"grace_days": "\0"}, {"unused_days": 0}):
        page = admin.post(url("map", **POLICY | bad))
        assert (page.status_code, list(page.context["form"].errors)) == (422, list(bad))
    for address in (url("map_cell", row=20), url("map_cell", column="x"), url("map_quadrant", quadrant="\0")):
        assert admin.get(address).status_code == 422


@pytest.mark.slow
@pytest.mark.parametrize("rows", [1, 6])
def test_a_fixed_number_of_queries(browser, agent, rows):
    for number in range(rows):
        agent.store(f"Note number {number}")
    pages = (url("map"), url("map", **POLICY), url("map_quadrant", quadrant="noise"))
    assert [count_queries(browser, address) for address in pages] == [13, 21, 14]


def test_a_list_reads_on_past_memories_of_other_quadrants(browser, agent, corners, monkeypatch):
    monkeypatch.setattr("memoryhub.reports.map_lists.READ_AT_ONCE", 1)
    for quadrant, memory in corners.items():
        assert texts(browser.get(url("map_quadrant", quadrant=quadrant)).context["page"].items) == [memory["text"]]


@pytest.fixture
def counted(team, corners, monkeypatch):
    monkeypatch.setattr("memoryhub.reports.census.MOST_COUNTED_LIVE", 2)
    take_census(team.workspace)


def test_a_large_store_is_drawn_and_previewed_from_its_census_and_says_so(
    browser, agent, corners, counted, monkeypatch
):
    agent.store("Cy might like opera")
    monkeypatch.setattr("memoryhub.reports.score_table.noise_rule", None)
    monkeypatch.setattr(map_plot, "map_of", None)
    page = browser.get(url("map", **POLICY))
    assert [count for _region, count in page.context["plot"].counts] == [1, 1, 1, 1]
    assert texts(page.context["forecast"].noise.examples) == [corners["noise"]["text"]]
    assert page.text.count("They were counted <time") == 2


def test_a_census_shows_no_memory_that_has_gone_and_hides_no_new_one(browser, agent, reviewer, corners, counted):
    reviewer.ok("DELETE", f"/memories/{corners['noise']['id']}")
    new = agent.remember("Cy might like opera", source="inferred")
    assert browser.get(url("map", **POLICY)).context["forecast"].noise.examples == []
    assert texts(browser.get(url("map_quadrant", quadrant="noise")).context["page"].items) == [new["text"]]


def test_a_list_pages_from_new_memories_into_the_counted_ones(browser, team, agent, corners, counted, monkeypatch):
    monkeypatch.setattr("memoryhub.web.map.PAGE_SIZE", 1)
    older = agent.remember("Cy might like opera", source="inferred")
    take_census(team.workspace)
    newer = agent.remember("Di might like chess", source="inferred")
    listed, cursor = [], ""
    while cursor is not None:
        page = browser.get(url("map_quadrant", quadrant="noise", cursor=cursor)).context["page"]
        listed, cursor = listed + texts(page.items), page.next
    assert listed == [newer["text"], older["text"], corners["noise"]["text"]]


def test_a_census_from_before_a_restore_is_not_drawn(browser, team, agent, counted):
    agent.store("Cy might like opera")
    start_new_epoch(team.workspace)
    page = browser.get(url("map"))
    assert (page.context["plot"].total, page.context["counted_at"]) == (5, None)


def test_an_erasure_has_the_scores_counted_again(browser, team, corners, counted, monkeypatch):
    monkeypatch.setattr("memoryhub.worker.handlers.scrub", lambda: True)
    team.admin.ok("DELETE", f"/memories/{corners['noise']['id']}?erase=true")
    after_erasure("")
    page = browser.get(url("map"))
    assert (page.context["plot"].total, bool(page.context["counted_at"])) == (3, True)
