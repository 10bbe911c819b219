import pytest

from memoryhub.web.memories import browsing
from tests.cast import signed_in
from tests.web.pages import buttons, count_queries, press, url


@pytest.fixture
def memory(agent):
    return agent.remember("Ann has a cat")


def test_search_and_filters(browser, agent, memory):
    agent.remember("周五下午开预算会议", user_id="mei")
    found = browser.get(url("memories", q="預算", kind="", user_id="mei")).text
    assert "预算会议" in found
    assert memory["text"] not in found
    assert "The trash is empty" in browser.get(url("memories", status="deleted")).text


def test_paging_keeps_the_filters(browser, agent, memory, monkeypatch):
    monkeypatch.setattr(browsing, "PAGE_SIZE", 1)
    newer = agent.remember("Bo feeds the cat")
    assert f"?q=cat&amp;cursor={newer['id']}" in browser.get(url("memories", q="cat")).text
    assert memory["text"] in browser.get(url("memories", q="cat", cursor=newer["id"])).text


def test_text_stays_text(browser, agent):
    memory = agent.remember("<b>bold</b> </textarea>", kind="lesson")
    for address in (url("inbox"), url("memory", memory["id"]), url("correct_memory", memory["id"])):
        assert "<b>bold" not in browser.get(address).text


def test_adding_stores_what_was_typed(browser, agent):
    page = press(browser.get(url("add_memory")), "Save", text="  Bo\r\nrows ", tags="boats，sport")
    stored = agent.read({"id": page.context["memory"].id})
    assert (stored["text"], stored["tags"], stored["source"]) == ("  Bo\nrows ", ["boats", "sport"], "stated")


@pytest.mark.parametrize(
    "typed", [{"text": " "}, {"text": "a\0"}, {"text": "x" * 10_001}, {"expires_at": "soon"}, {"tier": "archive"}]
)
def test_bad_input_comes_back_with_the_draft(browser, typed):
    page = press(browser.get(url("add_memory")), "Save", **{"text": "Bo rows", "basis": "my notes"} | typed)
    assert page.status_code == 422
    assert "my notes" in page.text


def test_untouched_fields_are_not_edits(browser, agent):
    memory = agent.remember("\nTwo\nlines ", source_ref=" a\nb", tags=["x, y"], expires_at="2099-01-02T03:04:05.678Z")
    assert "Nothing was changed" in press(browser.get(url("correct_memory", memory["id"])), "Save").text
    assert "Nothing was changed" in press(browser.get(url("memory", memory["id"])), "Save expiry").text
    assert agent.read(memory)["version"] == 1


@pytest.mark.slow
def test_a_correction_shows_in_the_history_and_can_be_rolled_back(browser, agent, memory):
    page = press(browser.get(url("correct_memory", memory["id"])), "Save", text="Ann has a dog", kind="preference")
    assert "<del>cat</del><ins>dog</ins>" in page.text
    assert "<del>Fact</del> → <ins>Preference</ins>" in page.text
    press(page, "Roll back to version 1")
    assert (agent.read(memory)["text"], agent.read(memory)["version"]) == ("Ann has a cat", 3)


@pytest.mark.slow
def test_an_overtaken_correction_keeps_the_draft_and_the_other_change(browser, agent, memory):
    form = browser.get(url("correct_memory", memory["id"]))
    agent.edit(memory, tags=["pets"])
    form = press(form, "Save", text="Ann has a dog")
    assert form.status_code == 409
    press(form, "Save")
    assert (agent.read(memory)["text"], agent.read(memory)["tags"]) == ("Ann has a dog", ["pets"])


@pytest.mark.parametrize(("away", "back"), [("Disable", "Enable"), ("Delete", "Restore"), ("Delete", "Undo")])
def test_taking_out_of_recall_and_bringing_back(browser, agent, memory, away, back):
    page = press(browser.get(url("memory", memory["id"])), away)
    assert agent.recall("cat") == []
    press(page, back)
    assert agent.recall("cat") == [memory["text"]]


@pytest.mark.parametrize("label", ["Disable", "Delete"])
def test_a_button_carries_the_version_that_was_read(browser, agent, memory, label):
    page = browser.get(url("memory", memory["id"]))
    agent.edit(memory, text="Ann has two cats")
    assert press(page, label).status_code == 409
    assert agent.read(memory)["status"] == "active"


def test_setting_an_expiry(browser, agent, memory):
    page = browser.get(url("memory", memory["id"]))
    assert press(page, "Save expiry", expires_at="2099-02-30T10:00").status_code == 422
    press(page, "Save expiry", expires_at="2099-02-03T10:00")
    assert agent.read(memory)["expires_at"] == "2099-02-03T10:00:00Z"


@pytest.mark.slow
def test_merging_and_then_erasing_the_family(browser, team, agent, memory):
    other = agent.remember("A tabby lives with Ann")
    page = press(
        browser.get(url("merge_memories") + f"?memory={memory['id']}&memory={other['id']}"), "Merge", keep=memory["id"]
    )
    assert agent.read(other)["status"] == "merged"
    assert "Corroborated" in page.text
    assert browser.post(url("erase_memory", memory["id"])).status_code == 403

    question = signed_in(team.admin).get(url("erase_memory", memory["id"]))
    assert other["text"] in question.text
    assert press(question, "Erase for good", seen=f"{memory['id']}:1").status_code == 409
    press(question, "Erase for good")
    assert browser.get(url("memory", other["id"])).status_code == 404


@pytest.mark.slow
def test_cards_outlive_the_erasure_of_their_memories(browser, team, conflict):
    card = url("card", team.admin.proposals()[0]["id"])
    press(browser.get(card), "Keep both")
    team.admin.ok("DELETE", f"/memories/{conflict[0]['id']}", erase="true")
    for address in (card, url("decided")):
        assert "(erased)" in browser.get(address).text
        assert "Tuesday" not in browser.get(address).text


def test_viewers_read_but_do_not_change(team, memory):
    viewer = signed_in(team.viewer)
    assert buttons(viewer.get(url("memory", memory["id"]))) == ["Sign out"]
    for name in ("correct_memory", "disable_memory", "set_expiry", "delete_memory", "roll_back_memory", "erase_memory"):
        assert viewer.post(url(name, memory["id"]), {"version": 1}).status_code == 403
    for name in ("confirm_memory", "protect_memory", "release_memory"):
        assert viewer.post(url(name, memory["id"]), {"version": 1}).status_code == 403
    assert viewer.get(url("group_memories", memory=memory["id"])).status_code == 403
    assert viewer.post(url("add_memory"), {"text": "Bo rows"}).status_code == 403


@pytest.mark.slow
@pytest.mark.parametrize("rows", [1, 6])
def test_lists_take_a_fixed_number_of_queries(browser, agent, memory, rows):
    for number in range(rows):
        agent.remember(f"Note number {number}")
        agent.edit(memory, tags=[str(number)])
        agent.signal(memory, "helped")
    assert [count_queries(browser, address) for address in (url("memories"), url("memory", memory["id"]))] == [12, 18]
