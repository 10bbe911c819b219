from datetime import timedelta

import pytest
from django.utils import timezone

from tests.web.pages import press, url

pytestmark = pytest.mark.slow

LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.mark.parametrize(("typed", "expiry"), [("", None), ("2099-02-03T10:00", "2099-02-03T10:00:00Z")])
def test_renewing_what_is_about_to_lapse(browser, team, agent, typed, expiry):
    memory = agent.remember("The beta is open", expires_at=(timezone.now() + timedelta(days=2)).isoformat())
    agent.signal(memory, "helped")
    team.scan()
    refused = press(browser.get(url("inbox")), "Keep it longer", expires_at="2001-01-01T10:00")
    assert refused.status_code == 422
    assert 'value="2001-01-01T10:00"' in refused.text
    press(refused, "Keep it longer", expires_at=typed)
    assert agent.read(memory)["expires_at"] == expiry


def test_unticking_spares_a_memory_from_expiry(browser, team, agent):
    gone, spared = (agent.remember(text, source="tool", observed_at=LONG_AGO) for text in ("Bo rows", "Cy sings"))
    team.scan(grace=False)
    press(browser.get(url("inbox", kind="expire")), "Let them expire", ticked=gone["id"])
    assert [agent.read(one)["status"] for one in (gone, spared)] == ["expired", "active"]


def test_demoting_and_making_active_again(browser, team, agent):
    team.set_policy(memory_budget=1)
    memories = [agent.remember(text, source="stated") for text in ("Bo rows", "Cy sings", "Ann has a cat")]
    team.scan(grace=False)
    press(browser.get(url("inbox")), "Set aside", ticked=memories[0]["id"])
    assert [agent.read(one)["status"] for one in memories] == ["demoted", "active", "active"]
    press(browser.get(url("memory", memories[0]["id"])), "Make active again")
    assert agent.read(memories[0])["status"] == "active"


def test_a_promotion_shows_the_reflections(browser, team, agent):
    memory = agent.remember("I reassure people first")
    for week in range(5):
        agent.signal(memory, "reflected", source_ref=f"journal/{week}")
    team.scan()
    card = browser.get(url("inbox"))
    assert "journal/4" in card.text
    press(card, "Add to identity")
    assert agent.read(memory)["tier"] == "identity"


def test_a_retention_card_holds_conversations(browser, team, agent):
    team.set_policy(archive_days=30)
    turns = [{"speaker": "Ann", "text": "Hello", "at": LONG_AGO}]
    gone, spared = (agent.ok("POST", "/conversations", {"title": title, "turns": turns}) for title in ("Lunch", "Tea"))
    team.scan(grace=False)
    card = browser.get(url("inbox"))
    assert press(card, "Delete", ticked=[]).status_code == 422
    press(card, "Delete", ticked=gone["id"])
    assert [one["id"] for one in agent.ok("GET", "/conversations")["items"]] == [spared["id"]]
    decided = browser.get(url("decided"))
    assert "Lunch</s>" in decided.text
    press(decided, "Undo")
    assert "Lunch" in browser.get(url("archive")).text
