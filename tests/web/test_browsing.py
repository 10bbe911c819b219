import pytest

from memoryhub.models import FileLine
from memoryhub.reports.census import take_census
from memoryhub.reports.groups import Grouping, list_groups
from memoryhub.web.memories import browsing
from tests.cast import signed_in
from tests.web.pages import count_queries, url


def index(browser, by, **query):
    return browser.get(url("memories", by=by, **query)).context["page"]


def texts(browser, **query):
    """Of every page."""
    page = browser.get(url("memories", **query)).context["page"]
    later = texts(browser, **query | {"cursor": page.next}) if page.next else []
    return [memory.text for memory in page.items] + later


def test_users_are_counted_paged_and_found(browser, agent, reviewer, monkeypatch):
    monkeypatch.setattr(browsing, "GROUPS_SHOWN", 2)
    for text, user in [("Rows", "ann"), ("Sails", "ann"), ("Swims", "bo"), ("Dives", "cy"), ("Shared", None)]:
        agent.remember(text, user_id=user)
    reviewer.edit(agent.remember("Skates", user_id="bo"), status="disabled")

    first = index(browser, "user")
    assert first.items == [("ann", 2), ("bo", 1)]
    assert index(browser, "user", cursor=first.next).items == [("cy", 1)]
    assert index(browser, "user", q="AN").items == [("ann", 2)]
    assert index(browser, "user", q="%").items == []


def test_an_agent_has_what_it_wrote_for_all_and_what_is_stored_for_it(browser, agent, reviewer):
    agent.remember("The tide turns at noon")
    agent.remember("Ropes are in the shed", agent_id="rigger")
    reviewer.remember("Knots are checked daily", agent_id="rigger")
    reviewer.remember("The harbour is closed in winter")

    assert dict(index(browser, "agent").items) == {agent.actor.name: 1, "rigger": 2}
    assert texts(browser, agent="rigger") == ["Knots are checked daily", "Ropes are in the shed"]


def test_a_file_lists_its_memories_in_the_order_of_its_lines(browser, agent, monkeypatch):
    monkeypatch.setattr(browsing, "PAGE_SIZE", 1)
    cited = {"Tenth": "a.md:10", "Second": "a.md:2", "Whole": "a.md", "Else": "rfc9110", "Log": "log.md:20270101093000"}
    for text, reference in cited.items():
        agent.remember(text, source="document", source_ref=reference)
    agent.remember("From a ticket", source="tool", source_ref="ticket:7")
    moved = agent.remember("Moved", source="document", source_ref="old.md:40")
    FileLine.objects.create(memory_id=moved["id"], folder="one", path="a.md", number=3, version=1)
    FileLine.objects.create(memory_id=moved["id"], folder="two", path="a.md", number=3, version=1)

    assert index(browser, "file").items == [("a.md", 4), ("log.md", 1), ("rfc9110", 1)]
    assert texts(browser, file="a.md") == ["Whole", "Second", "Moved", "Tenth"]
    assert texts(browser, file="log.md") == ["Log"]


def test_a_large_stores_agents_are_read_from_its_census(browser, team, agent, monkeypatch):
    monkeypatch.setattr("memoryhub.reports.census.MOST_COUNTED_LIVE", 0)
    agent.remember("Ann rows", agent_id="Pilot")
    assert index(browser, "agent").items == [("Pilot", 1)]
    agent.remember("Bo sails")
    take_census(team.workspace)
    agent.remember("Cy swims")

    assert index(browser, "agent").items == [("Pilot", 1), ("scribe", 1)]
    page = browser.get(url("memories", by="agent", q="pil"))
    assert (page.context["page"].items, "They were counted <time" in page.text) == ([("Pilot", 1)], True)


def test_an_index_holds_only_what_its_reader_may_see(team, agent):
    for user in ("ann", "bo"):
        agent.remember("Rows", user_id=user, source="document", source_ref=f"{user}.md")
    reader = team.add_agent("pinned", pinned_user_id="ann").actor

    found = [list_groups(reader, by, containing="", after="", limit=9).items for by in Grouping]
    assert found == [[("ann", 1)], [(agent.actor.name, 1)], [("ann.md", 1)]]


@pytest.mark.parametrize("query", [{"by": "colour"}, {"user_id": "x" * 999}, {"cursor": "nope"}])
def test_a_bad_address_is_explained_above_the_list(team, agent, query):
    agent.remember("Ann has a cat")
    page = signed_in(team.viewer).get(url("memories", **query))

    assert (page.status_code, "Ann has a cat" in page.text, 'role="alert"' in page.text) == (422, True, True)
    assert f"{next(iter(query))}: " not in page.text


@pytest.mark.parametrize("by", list(Grouping))
def test_an_index_takes_a_fixed_number_of_queries(browser, agent, by):
    counts = []
    for name in ("ann", "bo"):
        agent.remember("Rows", user_id=name, agent_id=name, source="document", source_ref=name)
        counts.append(count_queries(browser, url("memories", by=by)))
    assert counts[0] == counts[1]
