import re
from datetime import timedelta
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest
import time_machine
from django.utils import timezone

from memoryhub.web.inbox import pages
from tests.web.pages import press, url


def listed(page):
    return [row.gist.lines[0] for row in page.context["rows"]]


@pytest.fixture
def crowd(team, agent, reviewer):
    with time_machine.travel(timezone.now() - timedelta(days=4)):
        agent.remember("Old lesson", kind="lesson")
    agent.remember("Ann's lesson", kind="lesson", user_id="ann")
    scout = team.add_agent("scout")
    scout.remember("Scout's question", kind="question")
    scout.edit(reviewer.remember("A person's fact", source="confirmed"), text="Scout's wish")
    (anns,) = (one for one in reviewer.proposals() if one["user_id"])
    reviewer.ok("PUT", f"/proposals/{anns['id']}/assignee", {"assignee": "harbour-admin"})


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ({"kind": "question"}, {"Scout's question"}),
        ({"agent": "scout"}, {"Scout's question", "A person's fact"}),
        ({"agent": "scout", "kind": "admit", "days": ""}, {"A person's fact"}),
        ({"category": "new"}, {"Old lesson", "Ann's lesson", "Scout's question"}),
        ({"category": "changed"}, {"A person's fact"}),
        ({"days": 0, "user_id": "ann"}, {"Ann's lesson"}),
        ({"user_id": "ann"}, {"Ann's lesson"}),
        ({"days": 3}, {"Old lesson"}),
        ({"assignee": "harbour-admin"}, {"Ann's lesson"}),
        ({"agent": "nobody"}, set()),
    ],
)
def test_filters(browser, crowd, query, texts):
    page = browser.get(url("inbox", **query))
    assert set(listed(page)) == texts
    assert page.context["matching"] == len(texts)
    assert ("No match" in page.text) == (not texts)


@pytest.mark.parametrize("query", [{"days": "soon"}, {"days": 10**20}, {"agent": "a\0b"}, {"kind": "other"}])
def test_a_bad_filter_is_explained_in_the_inbox_and_the_rest_stays(browser, query):
    page = browser.get(url("inbox", user_id="ann", **query), follow=True)
    assert (page.redirect_chain, "could not be read" in page.text) == ([(url("inbox", user_id="ann"), 302)], True)


@pytest.mark.slow
def test_the_filter_outlasts_every_link_decision_and_undo(browser, crowd):
    page = browser.get(url("inbox", agent="scout"))
    addresses = map(unescape, re.findall(r'(?:href|action)="(/w/harbour/inbox/[^"]*)"', page.text))
    others = {one for one in addresses if parse_qs(urlsplit(one).query).get("agent") != ["scout"]}
    assert others == {url("inbox"), url("spot_checks")}
    for label in ("Keep as it is", "Undo", "Assign to me", "Snooze until tomorrow", "Undo"):
        page = press(page, label)
        assert page.wsgi_request.GET.dict() == {"agent": "scout"}
        assert "Old lesson" not in listed(page)


@pytest.mark.slow
def test_steps_cross_pages_in_both_directions(browser, agent, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    texts = [agent.remember(f"Lesson number {number}", kind="lesson")["text"] for number in range(5)]
    page = browser.get(url("inbox"))
    for key, expected in (("J", texts[1:]), ("K", texts[-2::-1])):
        visited = []
        while step := re.search(f'href="([^"]*)" aria-keyshortcuts="{key}"', page.text):
            page = browser.get(unescape(step[1]))
            visited.append(page.context["card"].subject.text)
            assert visited[-1] in listed(page)
        assert visited == expected


@pytest.mark.slow
def test_these_and_all_that_match_are_different_selections(browser, agent, reviewer):
    for number, user in enumerate(("ann", "ann", "ann", "bo")):
        agent.remember(f"Lesson number {number}", kind="lesson", user_id=user)
    page = browser.get(url("inbox", user_id="ann"))
    assert "All <b>3</b> that match" in page.text
    assert "Reject 1 proposal?" in press(page, "Reject these…", proposal=reviewer.proposals()[0]["id"]).text
    assert "Reject 3 proposals?" in press(page, "Reject all…").text


def test_a_row_shows_two_of_a_large_card(browser, team, agent):
    for text in ("## Decision", "ok thanks", "## Notes"):
        agent.remember(text)
    team.scan(grace=False)
    (row,) = browser.get(url("inbox")).context["rows"]
    assert (row.gist.lines, row.gist.more) == (["## Decision", "ok thanks"], 1)


@pytest.mark.parametrize("bad", ["by=nobody", "cursor=first", "days=-1"])
def test_decided_leaves_out_what_it_cannot_read_of_its_address(browser, bad):
    page = browser.get(f"{url('decided', user_id='ann')}&{bad}", follow=True)

    assert page.redirect_chain == [(url("decided", user_id="ann"), 302)]
    assert (page.status_code, "could not be read" in page.text) == (200, True)
