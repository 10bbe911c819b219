import pytest

from tests.browser.inbox.helpers import press_and_wait, seen_card
from tests.hub import eventually

pytestmark = pytest.mark.browser

STORED = "Object.values(sessionStorage).join()"


def test_two_reviewers_race(inbox, page, expect):
    sides = inbox.remember("Deploys are on Tuesday"), inbox.remember("Deploys are on Thursday")
    inbox.open(waiting=1)
    with page.context.browser.new_context() as context:
        rival = context.new_page()
        rival.goto(inbox.url)
        inbox.sign_in(rival, "admin")
        expect(page.get_by_text("admin is looking at this too")).to_be_visible()
        page.keyboard.press("e")
        page.keyboard.type(" mornings")
        seen_card(rival)
        press_and_wait(rival, "2")
    press_and_wait(page, "Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("admin has already decided")
    expect(page.get_by_label("Your draft")).to_have_value("Deploys are on Tuesday mornings")
    assert [inbox.read(side)["status"] for side in sides] == ["superseded", "active"]


def test_a_fresh_card_takes_over_the_drafts(inbox, page, expect):
    kept, changed = inbox.remember("Deploys are on Tuesday"), inbox.remember("Deploys are on Thursday")
    stale = inbox.open(waiting=1)
    for key in ("c", *"Ask Bo", "Escape", "e", "s"):
        page.keyboard.press(key)
    inbox.as_agent("PATCH", f"/memories/{changed['id']}", {"version": 1, "text": "Deploys are on Monday"})
    eventually(inbox.proposals)
    assert press_and_wait(page, "Control+Enter") != stale
    expect(page.get_by_role("article")).to_contain_text("Monday")
    expect(page.get_by_label("Comment for the other reviewers")).to_have_value("Ask Bo")
    page.keyboard.press("e")
    press_and_wait(page, "Control+Enter")
    assert inbox.read(kept)["text"] == "Deploys are on Tuesdays"


def test_a_sign_in_that_lapses_in_mid_review(inbox, page, expect):
    lessons = inbox.hold("Quote every path", "Lock the door")
    inbox.open(waiting=2)
    second = press_and_wait(page, "j")
    page.keyboard.press("e")
    page.keyboard.type(" at night")
    page.context.clear_cookies(name="memoryhub_session")
    page.keyboard.press("Control+Enter")
    inbox.sign_in(page)
    assert seen_card(page) == second
    expect(page.get_by_label("New wording")).to_have_value("Lock the door at night")
    assert "at night" not in page.evaluate(STORED)

    # Found by the next poll, with no key pressed. Signing out elsewhere than in the inbox still clears the draft.
    page.context.clear_cookies(name="memoryhub_session")
    expect(page.get_by_label("Password", exact=True)).to_be_visible()
    assert "at night" in page.evaluate(STORED)
    page.goto(inbox.url + "decided/")
    inbox.sign_in(page)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Password", exact=True)).to_be_visible()
    assert "at night" not in page.evaluate(STORED)
    assert [inbox.read(one)["status"] for one in lessons] == ["pending", "pending"]


def test_deciding_without_javascript(inbox, page, expect):
    lessons = inbox.hold("Quote every path", "Lock the door", "Water the fern")
    inbox.open(waiting=3)
    cookies = page.context.storage_state()
    with page.context.browser.new_context(java_script_enabled=False, storage_state=cookies) as context:
        plain = context.new_page()
        plain.goto(inbox.url)
        plain.get_by_text("Details", exact=True).click()
        plain.get_by_label("Note on your decision").fill("Seen it myself")
        plain.get_by_role("button", name="Keep it", exact=True).click()
        expect(plain.get_by_role("article")).to_contain_text("Lock the door")
        plain.get_by_role("checkbox", name="Water the fern").check()
        plain.get_by_role("button", name="Reject these…").click()
        plain.get_by_role("button", name="Reject them").click()
        plain.get_by_role("link", name="Decided").click()
        expect(plain.get_by_role("list", name="Decisions")).to_contain_text("Seen it myself")
    assert [inbox.read(one)["status"] for one in lessons] == ["active", "pending", "rejected"]


def test_an_edit_counts_after_its_box_was_left(inbox, page):
    (lesson,) = inbox.hold("Lock the door")
    inbox.open(waiting=1)

    for key in ("e", "s", "Escape", "a"):
        page.keyboard.press(key)

    eventually(lambda: inbox.read(lesson)["status"] == "active")
    assert inbox.read(lesson)["text"] == "Lock the doors"


def test_z_undoes_the_batch_that_came_after_a_single_decision(inbox, page):
    for number in range(13):
        rule = inbox.as_reviewer("POST", "/memories", {"text": "Fold the maps", "user_id": f"u{number}"})
        inbox.as_agent("PATCH", f"/memories/{rule['id']}", {"version": 1, "tags": ["maps"]})
    inbox.open(waiting=13)
    press_and_wait(page, "2")
    (single,) = inbox.proposals("applied")
    page.get_by_role("button", name="Approve all…").click()
    page.get_by_role("button", name="Approve them").click()
    eventually(lambda: inbox.proposals() == [])
    page.goto(inbox.url)

    page.keyboard.press("z")

    eventually(lambda: len(inbox.proposals()) == 12)
    assert [card["id"] for card in inbox.proposals("applied")] == [single["id"]]


def test_a_key_for_the_list_waits_until_that_has_followed_a_decision(inbox, page, expect):
    inbox.hold("Quote every path", "Lock the door", "Water the fern")
    inbox.open(waiting=3)
    first, second, third = (proposal["id"] for proposal in inbox.proposals())
    held = []
    page.route(f"**/queue/?current={second}", lambda route: held.append(route), times=1)
    with page.expect_request(f"**/queue/?current={second}"):
        assert press_and_wait(page, "a") == second
    expect(page.locator("#detail")).to_be_focused()
    expect(page.get_by_role("status")).to_contain_text("Keep it")
    assert page.url == f"{inbox.url}{second}/"

    page.keyboard.press("j")
    held[0].continue_()

    expect(page.locator("#detail")).to_have_attribute("data-card", third)
    expect(page.locator(f"#row-{first}")).to_have_count(0)
    expect(page.locator("#unreachable")).to_be_hidden()


def test_a_list_that_is_on_its_way_is_dropped_with_the_card_it_was_asked_for(inbox, page, expect):
    inbox.hold("Quote every path", "Lock the door")
    first = inbox.open(waiting=2)
    held = []
    page.route(f"**/queue/?current={first}", lambda route: held.append(route), times=1)
    with page.expect_request(f"**/queue/?current={first}") as late:
        inbox.hold("Water the fern")

    with page.expect_event("requestfailed", lambda request: request == late.value):
        second = press_and_wait(page, "j")

    expect(page.locator(f"#row-{second}")).to_have_attribute("aria-current", "true")
    expect(page.get_by_role("list", name="Waiting proposals")).to_contain_text("Water the fern")
    expect(page.locator("#unreachable")).to_be_hidden()


def test_it_still_arrives_if_a_refusal_leaves_the_card_in_place(inbox, page, expect):
    inbox.hold("Quote every path")
    first = inbox.open(waiting=1)
    held = []
    page.route(f"**/queue/?current={first}", lambda route: held.append(route), times=1)
    with page.expect_request(f"**/queue/?current={first}"):
        inbox.hold("Water the fern")
    page.context.clear_cookies(name="memoryhub_csrf")

    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_be_visible()
    held[0].continue_()

    expect(page.get_by_role("list", name="Waiting proposals")).to_contain_text("Water the fern")
    expect(page.locator("#detail")).to_have_attribute("data-card", first)


def test_a_card_offers_no_decision_while_another_is_loading(inbox, page, expect):
    inbox.hold("Quote every path", "Pin every version")
    first = inbox.open(waiting=2)
    [second] = [proposal["id"] for proposal in inbox.proposals() if proposal["id"] != first]
    held = []
    page.route(f"**/{second}/", lambda route: held.append(route), times=1)
    with page.expect_request(f"**/{second}/"):
        page.locator(f"#row-{second}").click()

    expect(page.locator(".card")).to_have_css("opacity", "0.4")
    expect(page.locator("#action-approve")).to_have_css("pointer-events", "none")

    held[0].continue_()
    expect(page.locator("#detail")).to_have_attribute("data-card", second)
    page.locator("#action-approve").click()
    eventually(lambda: [proposal["id"] for proposal in inbox.proposals()] == [first])
