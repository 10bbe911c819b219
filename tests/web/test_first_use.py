"""What a newcomer meets: the menu, the first steps, and no concept before its time."""

import re

import pytest

from tests.cast import signed_in
from tests.web.pages import HTMX, press, url


@pytest.mark.parametrize(
    ("page", "place"),
    [("map", "memories"), ("archive", "memories"), ("export", "memories"), ("recall", "agents"), ("audit", "overview")],
)
def test_a_tab_marks_its_place_in_the_menu(browser, page, place):
    menu = re.search(r'<nav aria-label="Main">.*?</nav>', browser.get(url(page)).text, re.DOTALL)[0]

    assert menu.count("<a ") == 5
    assert re.findall(r'href="([^"]+)" aria-current', menu) == [url(place)]


def test_the_inbox_notices_each_first_step(team, browser, agent, reviewer):
    assert "memoryhub connect claude-code" in browser.get(url("inbox")).text
    viewed = signed_in(team.viewer).get(url("inbox")).text
    assert ("No agent has written yet" in viewed, "MEMORYHUB_TOKEN" in viewed) == (True, False)

    seen = browser.get(url("first_steps")).context["steps"].mark
    assert browser.get(url("first_steps", seen=seen), headers=HTMX).status_code == 204
    agent.remember("Deploys are on Tuesday.")
    assert "Nothing to review yet" in browser.get(url("first_steps", seen=seen), headers=HTMX).text
    page = browser.get(url("inbox")).text
    assert ("Nothing to review yet" in page, page.count("is-done")) == (True, 2)

    agent.remember("Deploys are on Thursday.")
    [card] = team.scan()
    reviewer.decide(card, "reject")
    assert "All reviewed" in browser.get(url("inbox")).text


def test_a_filter_appears_once_its_concept_is_used(browser, agent, reviewer):
    marks = ['name="tier"', 'name="user_id"', 'name="agent_id"', 'value="lesson"', 'value="question"', 'name="arc"']

    def shown(**query):
        page = browser.get(url("memories", **query)).text
        return [mark for mark in marks if mark in page]

    agent.remember("Ann has a cat")
    assert shown() == []
    assert shown(arc="Pets") == ['name="arc"']
    agent.remember("Check the date order first", kind="lesson", user_id="ann")
    assert shown() == ['name="user_id"', 'value="lesson"']
    reviewer.remember("I am Scout", tier="identity", agent_id="scout")
    assert shown() == marks[:4]


def test_what_a_folded_field_holds_survives_a_correction(browser, agent):
    kept = {"applies_when": "at home", "basis": "A photo", "tags": ["pets"], "source_ref": "chat/7"}
    memory = agent.remember("Ann has a cat", **kept)
    page = browser.get(url("correct_memory", memory["id"]))
    assert {*kept, "tier", "stage"} <= page.context["folded"]

    press(page, "Save", text="Ann has two cats")
    assert agent.read(memory).items() >= (kept | {"text": "Ann has two cats"}).items()


def test_a_correction_that_repeats_another_memory_links_to_it_and_keeps_the_draft(browser, agent):
    cat, dog = agent.remember("Ann has a cat"), agent.remember("Ann has a dog")
    page = press(browser.get(url("correct_memory", dog["id"])), "Save", text="Ann has a cat", note="My reason")

    assert f'href="{url("memory", cat["id"])}">Open that memory' in page.text
    assert (page.status_code, page.text.count(cat["id"]), "My reason" in page.text) == (409, 1, True)
