from datetime import timedelta
from uuid import UUID, uuid4

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memoryhub.core import access
from memoryhub.review.decisions import decide
from memoryhub.schemas import Choice
from memoryhub.web.inbox import pages
from tests.cast import signed_in
from tests.web.pages import HTMX, buttons, count_queries, press, url

# Keeping one side of a conflict, and drawing the next card. SQLite takes one fewer, for the lock.
MOST_QUERIES_TO_DECIDE = 52


def rewrite(page, side, text, **typed):
    return press(page, "Save and keep", **{f"wording-{side['id']}": text}, **typed)


def test_a_card_shows_the_words_the_difference_who_and_when_and_folds_the_rest(browser, conflict):
    in_view, folded = browser.get(url("inbox")).text.split("<article")[1].split('<details class="fold"', 1)
    for words in ("<mark>Tuesday</mark>", "<mark>Thursday</mark>", "scribe", "just now"):
        assert words in in_view
    for words in ("Inferred", "Shared", "Importance", "Snooze", "Note on your", "never true"):
        assert (words in in_view, words in folded) == (False, True)
    for words in (" checked", "Stage", "Lesson", "Arc", "Disputed"):
        assert words not in in_view + folded


@pytest.mark.slow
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
    assert "Keep it" in buttons(press(browser.get(url("inbox")), "Not a conflict"))


@pytest.mark.slow
def test_pages_and_the_next_card_follow_urgency_not_age(browser, team, agent, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    agent.remember("Ann likes green tea")
    agent.remember("Ann now likes green tea")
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


@pytest.mark.slow
def test_a_rewrite_is_stored_as_typed(browser, agent, conflict):
    rewrite(browser.get(url("inbox")), conflict[0], " Deploys:\r\nFriday")
    assert agent.recall("deploys") == [" Deploys:\nFriday"]


def test_an_untouched_box_is_not_the_reviewers_wording(browser, agent):
    lesson = agent.remember(
        "\nCheck the order\nof dates", kind="lesson", applies_when="on Fridays", basis="It failed twice"
    )
    press(browser.get(url("inbox")), "Save and keep")
    stored = agent.read(lesson)
    assert (stored["status"], stored["text"], stored["source"]) == ("active", lesson["text"], "inferred")


def test_a_held_edit_shows_what_was_asked(browser, agent, reviewer):
    agent.edit(reviewer.remember("The office is in Tainan", source="confirmed"), text="The office is in Hualien")
    page = browser.get(url("inbox"))
    assert "<del>Tainan</del><ins>Hualien</ins>" in page.text
    press(page, "Make the change")
    assert agent.recall("office") == ["The office is in Hualien"]


@pytest.mark.slow
@pytest.mark.parametrize("kept", [0, 1])
def test_either_text_can_survive_a_merge(browser, team, agent, kept):
    twins = agent.remember("Ann likes green tea"), agent.remember("Ann now likes green tea")
    team.scan()
    press(browser.get(url("inbox")), "Keep this one", nth=kept)
    assert agent.recall("tea") == [twins[kept]["text"]]


def test_unticking_spares_from_a_prune(browser, team, agent):
    noise = agent.remember("## Decision"), agent.remember("ok thanks")
    team.scan(grace=False)
    press(browser.get(url("inbox")), "Delete", ticked=noise[0]["id"])
    assert [agent.read(one)["status"] for one in noise] == ["deleted", "active"]


@pytest.mark.slow
def test_a_kind_without_a_partial_gets_the_generic_card(browser, team, agent):
    memory = agent.remember("The lift is closed this week only", observed_at="2020-03-02T09:00:00Z")
    (proposal,) = team.scan(grace=False)
    assert proposal["kind"] == "expire"
    press(browser.get(url("inbox")), "Let it expire")
    assert agent.read(memory)["status"] == "expired"


@pytest.mark.slow
def test_an_outdated_card_gives_way_to_the_fresh_one_and_keeps_the_draft(browser, team, agent, conflict):
    page = browser.get(url("inbox"))
    agent.edit(conflict[1], text="Deploys are on Monday")
    team.scan()
    page = rewrite(page, conflict[0], "Deploys are on Sunday", note="Ann told me")
    assert page.status_code == 409
    assert "<mark>Monday</mark>" in page.text
    press(page, "Save and keep")
    assert agent.recall("deploys") == ["Deploys are on Sunday"]
    assert "Ann told me" in browser.get(url("decided")).text


@pytest.mark.slow
def test_the_slower_of_two_reviewers_is_told_who_decided(browser, team, conflict):
    page = browser.get(url("inbox"))
    press(signed_in(team.admin).get(url("inbox")), "Keep both")
    page = rewrite(page, conflict[0], "My careful draft")
    assert page.status_code == 409
    assert "harbour-admin has already decided" in page.text
    assert "My careful draft" in page.text


@pytest.mark.slow
def test_a_bad_answer_to_an_outdated_card_is_told_that_first(browser, team, agent, conflict):
    page = browser.get(url("inbox"))
    agent.edit(conflict[1], text="Deploys are on Monday")
    team.scan()
    page = rewrite(page, conflict[0], "My careful draft", note="x" * 2001)
    assert page.status_code == 409
    assert "out of date" in page.text
    assert "My careful draft" in page.text


@pytest.mark.parametrize("text", ["a\0b", "x" * 10_001, ""], ids=["nul", "long", "empty"])
def test_bad_wording_is_refused_on_the_card(browser, conflict, text):
    assert rewrite(browser.get(url("inbox")), conflict[0], text).status_code == 422


@pytest.mark.parametrize("typed", [{"pick": "no"}, {"reword": "no"}, {"action": "shrug"}, {"note": "x" * 2001}])
def test_a_bad_answer_is_refused_on_the_card(browser, conflict, typed):
    page = press(browser.get(url("inbox")), "Keep both", **typed)
    assert page.status_code == 422
    assert "Keep this one" in buttons(page)


@pytest.mark.slow
def test_a_refusal_is_a_sentence_without_a_field_name(browser, conflict):
    page = press(browser.get(url("inbox")), "Keep this one", pick="")
    assert "<b>Say which memory to keep.</b>" in page.text


@pytest.mark.slow
def test_decided_says_who_and_offers_undo_once(browser, team, conflict):
    press(signed_in(team.admin).get(url("inbox")), "Keep this one")
    page = browser.get(url("decided"))
    assert "harbour-admin" in page.text
    assert "Deploys are on Thursday</s>" in page.text
    assert press(page, "Undo").status_code == 200
    assert "already been undone" in press(page, "Undo").text
    assert "Undo" not in buttons(browser.get(url("decided")))


def test_viewers_read_but_do_not_decide(team, conflict):
    viewer = signed_in(team.viewer)
    assert buttons(viewer.get(url("inbox"))) == ["Sign out", "Shortcuts", "Turn shortcuts off", "Apply"]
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
    assert "Nothing to review yet" in browser.get(url("inbox")).text
    agent.remember("Lock the door", kind="lesson")
    assert "All reviewed" in press(browser.get(url("inbox")), "Keep it").text
    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        assert "scanner is not running" in browser.get(url("inbox")).text
    agent.remember("Check the date order first", kind="lesson")
    assert "No match" in browser.get(url("inbox", kind="merge")).text
    assert "No match" in browser.get(url("inbox", category="duplicate")).text


@pytest.mark.slow
@pytest.mark.parametrize("rows", [1, 6])
def test_lists_take_a_fixed_number_of_queries(browser, agent, reviewer, rows):
    for number in range(2 * rows):
        agent.remember(f"Lesson number {number}", kind="lesson")
    for proposal in reviewer.proposals()[:rows]:
        reviewer.decide(proposal, "approve")
    names = ("inbox", "queue", "decided", "pulse")
    assert [count_queries(browser, url(name)) for name in names] == [21, 10, 13, 6]


def test_each_action_says_what_it_will_do(browser, agent):
    agent.remember("Check the date order first", kind="lesson")
    page = browser.get(url("inbox")).text
    assert 'id="result-approve" class="hint">The memory becomes active' in page
    assert 'id="result-reject" class="hint">The memory is set aside as rejected' in page


def test_an_edit_counts_whichever_button_keeps_its_side(browser, agent, conflict):
    press(browser.get(url("inbox")), "Keep this one", **{f"wording-{conflict[0]['id']}": "Deploys are daily"})
    assert agent.recall("deploys") == ["Deploys are daily"]


@pytest.mark.parametrize(
    ("text", "ref", "shown"),
    [
        ("Ann keeps bees on the roof", None, "I have kept bees up on our roof"),
        ("陳怡的貓叫做麻糬", None, "我的猫叫做麻糬"),
        ("Ann is an apiarist", "t0", "Good morning"),
        ("Ann is an apiarist", None, None),
    ],
)
def test_the_source_turn_is_on_the_card(browser, team, agent, text, ref, shown):
    team.set_policy(review_everything=True)
    said = ["Good morning", "The roof leaks", "I have kept bees up on our roof", "我的猫叫做麻糬"]
    turns = [{"speaker": "Ann", "text": words, "ref": f"t{place}"} for place, words in enumerate(said)]
    conversation = agent.ok("POST", "/conversations", {"turns": turns})
    agent.remember(text, conversation_id=conversation["id"], source_ref=ref)
    page = browser.get(url("inbox")).text
    assert [words for words in said if words in page] == ([shown] if shown else [])
    assert url("conversation", conversation["id"]) in page
    team.admin.ok("DELETE", f"/conversations/{conversation['id']}")
    page = browser.get(url("inbox")).text
    assert "source conversation has been deleted" in page
    assert not any(words in page for words in said)


def test_invisible_characters_are_shown_wherever_the_text_is(browser, agent, reviewer):
    memory = reviewer.remember("Pay\u200b Ann 👩‍💻", source="confirmed")
    agent.edit(memory, text="Pay \u202ennA 👩‍🔬")
    page = browser.get(url("inbox")).text
    assert (page.count(">U+200B<"), page.count(">U+202E<"), page.count("U+200D")) == (3, 2, 0)
    assert ">U+200B<" in browser.get(url("memory", memory["id"])).text
    press(browser.get(url("inbox")), "Save and keep")
    assert agent.read(memory)["text"] == "Pay nnA 👩‍🔬"


@pytest.mark.slow
def test_undoing_the_last_decision_walks_back_through_ones_own(browser, team, agent):
    lessons = [agent.remember(f"Lesson number {number}", kind="lesson") for number in range(3)]
    press(press(browser.get(url("inbox")), "Keep it"), "Discard it")
    press(signed_in(team.admin).get(url("inbox")), "Keep it")
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        assert "Undo last decision" not in buttons(browser.get(url("inbox")))
    page = browser.get(url("inbox"))
    for lesson in (lessons[1], lessons[0]):
        page = press(page, "Undo last decision")
        assert page.context["card"].subject.text == lesson["text"]
    assert "Undo last decision" not in buttons(page)
    assert [agent.read(one)["status"] for one in lessons] == ["pending", "pending", "active"]


def test_with_htmx_a_decision_is_answered_by_the_next_card_and_the_list_follows(browser, agent, reviewer, conflict):
    agent.remember("Check the date order first", kind="lesson")
    first, second = (proposal["id"] for proposal in reviewer.proposals())
    with CaptureQueriesContext(connection) as queries:
        answer = browser.post(url("card", first), {"pick": conflict[0]["id"]}, headers=HTMX)
    assert len(queries) <= MOST_QUERIES_TO_DECIDE
    assert answer["HX-Push-Url"] == url("card", second)
    assert "Changed: Keep this one." in answer.text
    assert "Waiting proposals" not in answer.text
    assert f'hx-get="{url("queue", current=second)}" hx-trigger="load' in answer.text
    assert 'id="pulse"' in browser.get(url("queue", current=second), headers=HTMX).text
    again = browser.post(url("card", first), {"pick": conflict[1]["id"]}, headers=HTMX)
    assert (again.status_code, "Keep this one." in again.text) == (409, False)
    assert press(answer, "Undo last decision").context["card"].proposal.id == UUID(first)


def test_shortcuts_can_be_switched_off_and_on(browser, conflict):
    page = press(browser.get(url("inbox")), "Turn shortcuts off")
    assert "aria-keyshortcuts" not in page.text
    assert 'aria-keyshortcuts="N">Not a conflict' in press(page, "Turn shortcuts on").text


def test_decided_labels_autopilot_and_links_batches(browser, team, agent, reviewer):
    for text in ("Decided by a machine", "Decided in bulk"):
        agent.remember(text, kind="lesson")
    first, second = (UUID(proposal["id"]) for proposal in reviewer.proposals())
    batch_id = uuid4()
    assert "Autopilot has decided nothing" in browser.get(url("decided", by="autopilot")).text
    decide(first, Choice(action="approve"), actor=access.system_in(team.workspace, "autopilot"))
    decide(second, Choice(action="reject"), actor=reviewer.actor, batch_id=batch_id)
    page = browser.get(url("decided")).text
    assert (page.count(">Autopilot<"), page.count(url("batch", batch_id))) == (1, 1)
    page = browser.get(url("decided", by="autopilot")).text
    assert "Decided by a machine" in page
    assert "Decided in bulk" not in page
