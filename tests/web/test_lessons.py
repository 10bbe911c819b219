import pytest

from tests.web.pages import press, url

GROUNDED = {"kind": "lesson", "applies_when": "scanner logs", "basis": "There is no month 25"}


@pytest.fixture
def trace(agent):
    return agent.ok("POST", "/conversations", {"turns": [{"speaker": "Ann", "text": "The column holds 25/06"}]})


@pytest.fixture
def lesson(reviewer, trace):
    details = {"went_wrong": "Wrong month", "cases": ["ticket/1"], "traces": [trace["id"]]}
    return reviewer.remember("Dates are day/month", lesson=details, **GROUNDED)


@pytest.fixture
def question(agent):
    details = {"raw_value": "03/04", "readings": ["3 April", "4 March"], "settled_by": "A day above 12"}
    return agent.remember("Which day is 03/04?", kind="question", question=details)


def test_the_add_form_takes_only_the_details_of_the_chosen_kind(browser):
    typed = {"text": "Which day?", "kind": "question", "readings": "3 April\r\n\r\n4 March", "went_wrong": "Left over"}
    page = press(browser.get(url("add_memory")), "Save", **typed)
    assert (page.context["memory"].question["readings"], page.context["memory"].lesson) == (["3 April", "4 March"], {})
    assert "4 March" in page.text


@pytest.mark.slow
def test_a_correction_keeps_the_details_that_the_form_does_not_show(browser, agent, lesson):
    form = browser.get(url("correct_memory", lesson["id"]))
    assert "Nothing was changed" in press(form, "Save").text
    assert press(form, "Save", stage="experience").status_code == 422
    page = press(form, "Save", went_wrong="Wrong day")
    assert agent.read(lesson)["lesson"] == lesson["lesson"] | {"went_wrong": "Wrong day"}
    assert "<del>Wrong month</del> → <ins>Wrong day</ins>" in page.text


@pytest.mark.slow
def test_admitting_a_generalisation_shows_what_it_drops_and_fills_its_gaps(browser, agent, lesson):
    general = agent.remember("All dates are day/month", kind="lesson", lesson={"derived_from": [lesson["id"]]})
    card = browser.get(url("inbox"))
    assert "scanner logs</del>" in card.text
    assert "Only the agent's own reflection" in card.text
    refused = press(card, "Keep it", applies_when="files from Porto", basis="x" * 2001)
    assert refused.status_code == 422
    press(refused, "Keep it", basis="Two logs")
    stored = agent.read(general)
    assert (stored["status"], stored["applies_when"], stored["basis"]) == ("active", "files from Porto", "Two logs")
    assert stored["source"] == "inferred"


@pytest.mark.slow
def test_a_challenge_sets_the_doubt_beside_the_trace(browser, agent, lesson):
    agent.signal(lesson, "misled", note="Denver writes month/day")
    card = browser.get(url("inbox"))
    assert "Denver writes month/day" in card.text
    assert "The column holds 25/06" in card.text
    assert press(card, "Narrow it").status_code == 422
    press(card, "Narrow it", applies_when="the Porto scanner")
    assert agent.read(lesson)["applies_when"] == "the Porto scanner"


@pytest.mark.parametrize(
    ("label", "typed", "text"),
    [
        ("4 March", {}, "Which day is 03/04? → 4 March"),
        ("Answer", {"text": "Neither"}, "Which day is 03/04? → Neither"),
        ("Keep it open", {}, "Which day is 03/04?"),
    ],
)
def test_answering_a_question(browser, agent, question, label, typed, text):
    assert "All reviewed" in press(browser.get(url("inbox")), label, **typed).text
    assert agent.read(question)["text"] == text
