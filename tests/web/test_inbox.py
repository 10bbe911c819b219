from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memoryhub.web.inbox import views
from tests.cast import signed_in
from tests.web.pages import HTMX, buttons, count_queries, press, url


def test_a_card_answers_without_a_click(browser, conflict):
    page = browser.get(url("inbox")).text
    for words in ("<mark>Tuesday</mark>", "<mark>Thursday</mark>", "superseded", "scribe", "Inferred", "Importance"):
        assert words in page
    assert " checked" not in page


def test_keeping_one_and_undoing_it(browser, agent, conflict):
    page = press(browser.get(url("inbox")), "Keep this one", nth=1)
    assert agent.recall("deploys") == ["Deploys are on Thursday"]
    assert "All reviewed" in page.text
    page = press(page, "Undo")
    assert len(agent.recall("deploys")) == 2
    assert "Keep this one" in buttons(page)
    assert "<b>harbour-reviewer</b>" not in page.text


def test_the_next_card_comes_by_itself(browser, agent, conflict):
    agent.remember("Check the date order first", kind="lesson")
    assert "Approve" in buttons(press(browser.get(url("inbox")), "Not a conflict"))


def test_pages_and_the_next_card_follow_urgency_not_age(browser, team, agent, monkeypatch):
    monkeypatch.setattr(views, "PAGE_SIZE", 2)
    agent.remember("Ann likes green tea")
    agent.remember("Ann really likes green tea")
    team.scan()
    agent.remember("Deploys are on Tuesday")
    agent.remember("Deploys are on Thursday")
    agent.remember("Check the date order first", kind="lesson")
    team.scan()
    first = browser.get(url("inbox")).context["page"]
    queue = first.items + browser.get(url("inbox", cursor=first.next)).context["page"].items
    assert [proposal.kind for proposal in queue][2:] == ["merge"]
    page = browser.get(url("inbox"))
    for proposal in queue:
        assert page.context["card"].proposal == proposal
        page = browser.post(url("card", proposal.id), {"action": "reject"}, follow=True)
    assert "All reviewed" in page.text


def test_keeping_both_with_contexts(browser, agent, conflict):
    press(browser.get(url("inbox")), "Keep with these contexts", **{f"context-{conflict[0]['id']}": "staging"})
    assert [agent.read(side)["applies_when"] for side in conflict] == ["staging", None]


def test_a_rewrite_is_stored_as_typed(browser, agent, conflict):
    press(browser.get(url("inbox")), "Keep as rewritten", text=" Deploys:\r\nFriday")
    assert agent.recall("deploys") == [" Deploys:\nFriday"]


def test_an_untouched_box_is_not_the_reviewers_wording(browser, agent):
    lesson = agent.remember(
        "\nCheck the order\nof dates", kind="lesson", applies_when="on Fridays", basis="It failed twice"
    )
    press(browser.get(url("inbox")), "Save and approve")
    stored = agent.read(lesson)
    assert (stored["status"], stored["text"], stored["source"]) == ("active", lesson["text"], "inferred")


def test_a_held_edit_shows_what_was_asked(browser, agent, reviewer):
    agent.edit(reviewer.remember("The office is in Tainan", source="confirmed"), text="The office is in Hualien")
    page = browser.get(url("inbox"))
    assert "<del>Tainan</del><ins>Hualien</ins>" in page.text
    press(page, "Approve")
    assert agent.recall("office") == ["The office is in Hualien"]


@pytest.mark.parametrize("kept", [0, 1])
def test_either_text_can_survive_a_merge(browser, team, agent, kept):
    twins = agent.remember("Ann likes green tea"), agent.remember("Ann really likes green tea")
    team.scan()
    press(browser.get(url("inbox")), "Merge", keep=twins[kept]["id"])
    assert agent.recall("tea") == [twins[kept]["text"]]


def test_unticking_spares_from_a_prune(browser, team, agent):
    noise = agent.remember("## Decision"), agent.remember("ok thanks")
    team.scan(grace=False)
    press(browser.get(url("inbox")), "Delete", ticked=noise[0]["id"])
    assert [agent.read(one)["status"] for one in noise] == ["deleted", "active"]


def test_a_kind_without_a_partial_gets_the_generic_card(browser, team, agent):
    memory = agent.remember("The lift is closed this week only", observed_at="2020-03-02T09:00:00Z")
    (proposal,) = team.scan(grace=False)
    assert proposal["kind"] == "expire"
    press(browser.get(url("inbox")), "Let it expire")
    assert agent.read(memory)["status"] == "expired"


def test_an_outdated_card_gives_way_to_the_fresh_one_and_keeps_the_draft(browser, team, agent, conflict):
    page = browser.get(url("inbox"))
    agent.edit(conflict[1], text="Deploys are on Monday")
    team.scan()
    page = press(page, "Keep as rewritten", text="Deploys are on Sunday")
    assert page.status_code == 409
    assert "<mark>Monday</mark>" in page.text
    press(page, "Keep as rewritten")
    assert agent.recall("deploys") == ["Deploys are on Sunday"]


def test_the_slower_of_two_reviewers_is_told_who_decided(browser, team, conflict):
    page = browser.get(url("inbox"))
    press(signed_in(team.admin).get(url("inbox")), "Keep both")
    page = press(page, "Keep as rewritten", text="My careful draft")
    assert page.status_code == 409
    assert "harbour-admin has already decided" in page.text
    assert "My careful draft" in page.text


@pytest.mark.parametrize("typed", [{"text": "a\0b"}, {"text": "x" * 10_001}, {"keep": "no"}, {"action": "shrug"}])
def test_a_bad_answer_is_refused_on_the_card(browser, conflict, typed):
    page = press(browser.get(url("inbox")), "Keep as rewritten", **typed)
    assert page.status_code == 422
    assert "Keep this one" in buttons(page)


def test_a_refusal_is_a_sentence_without_a_field_name(browser, conflict):
    page = press(browser.get(url("inbox")), "Keep this one", keep="")
    assert "<b>Say which memory to keep.</b>" in page.text


def test_decided_says_who_and_offers_undo_once(browser, team, conflict):
    press(signed_in(team.admin).get(url("inbox")), "Keep this one")
    page = browser.get(url("decided"))
    assert "harbour-admin" in page.text
    assert "Deploys are on Thursday</s>" in page.text
    assert press(page, "Undo").status_code == 200
    assert press(page, "Undo").status_code == 409
    assert "Undo" not in buttons(browser.get(url("decided")))


def test_viewers_read_but_do_not_decide(team, conflict):
    viewer = signed_in(team.viewer)
    assert buttons(viewer.get(url("inbox"))) == ["Sign out"]
    assert viewer.post(url("card", team.viewer.proposals()[0]["id"]), {"action": "reject"}).status_code == 403


def test_the_pulse_speaks_only_when_the_inbox_has_changed(browser, agent, conflict):
    seen = browser.get(url("pulse")).context["pulse"].mark
    assert "HX-Trigger" not in browser.get(url("pulse", seen=seen), headers=HTMX)
    agent.remember("Check the date order first", kind="lesson")
    assert "inbox-changed" in browser.get(url("pulse", seen=seen), headers=HTMX)["HX-Trigger"]
    assert "Check the date order first" in browser.get(url("queue"), headers=HTMX).text


def test_the_navigation_shows_the_oldest_age(browser, conflict):
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert ">8d</time>" in browser.get(url("memories")).text


def test_empty_states_differ(browser, agent):
    assert "Nothing stored yet" in browser.get(url("inbox")).text
    agent.remember("Ann has a cat")
    assert "All reviewed" in browser.get(url("inbox")).text
    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        assert "scanner is not running" in browser.get(url("inbox")).text
    agent.remember("Check the date order first", kind="lesson")
    assert "No match" in browser.get(url("inbox", kind="merge")).text


@pytest.mark.parametrize("rows", [1, 6])
def test_lists_take_a_fixed_number_of_queries(browser, agent, reviewer, rows):
    for number in range(2 * rows):
        agent.remember(f"Lesson number {number}", kind="lesson")
    for proposal in reviewer.proposals()[:rows]:
        reviewer.decide(proposal, "approve")
    assert [count_queries(browser, url(name)) for name in ("inbox", "decided", "pulse")] == [16, 13, 6]
