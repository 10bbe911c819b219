import pytest

from tests.browser.inbox.helpers import press_and_wait, seen_card
from tests.hub import eventually

pytestmark = pytest.mark.browser


def twenty_mixed_proposals(inbox):
    """The keys for each card, by its first memory, and what they should make of every memory."""
    steps, expected = {}, []

    def plan(memories, keys, *outcomes):
        steps[memories[0]["id"]] = keys
        expected.extend(zip(memories, outcomes, strict=True))

    def pair(user, *texts):
        return [inbox.remember(text, user_id=user) for text in texts]

    def conflict(user):
        return pair(user, "Deploys are on Tuesday", "Deploys are on Thursday")

    def twins(user):
        return pair(user, "Ann likes green tea", "Ann now likes green tea")

    def question(user):
        details = {"raw_value": "03/04", "readings": ["3 April", "4 March"]}
        return [inbox.remember("Which day is 03/04?", kind="question", question=details, user_id=user)]

    def challenged(text):
        grounded = {"text": text, "kind": "lesson", "applies_when": "logs", "basis": "Seen twice"}
        lesson = inbox.as_reviewer("POST", "/memories", grounded)
        inbox.as_agent("POST", f"/memories/{lesson['id']}/signals", {"kind": "misled"})
        return [lesson]

    def status(name, **more):
        return {"status": name, **more}

    active, superseded, finish = status("active"), status("superseded"), "Control+Enter"
    plan(conflict("a"), ["1"], active, superseded)
    plan(conflict("b"), ["2"], superseded, active)
    plan(conflict("c"), ["a"], active, active)
    plan(conflict("d"), ["n"], active, active)
    plan(conflict("e"), ["Shift+E", *"s!", finish], superseded, {"text": "Deploys are on Thursdays!"})
    plan(
        conflict("f"),
        ["m", "Tab", "Tab", "Tab", "Tab", "Enter", "Tab", *"qa", "Tab", *"live", finish],
        {"applies_when": "qa"},
        {"applies_when": "live"},
    )
    plan(twins("g"), ["1"], active, status("merged"))
    plan(twins("h"), ["2"], status("merged"), active)
    plan(twins("i"), ["a"], active, active)
    plan(inbox.hold("Quote every path"), ["a"], active)
    plan(inbox.hold("Trust all mail"), ["w", *"risky", "Escape", "d"], status("rejected"))
    plan(inbox.hold("Lock the door"), ["e", "s", finish], status("active", text="Lock the doors"))
    plan(inbox.hold("Water the fern"), ["e", *"ery", "Escape", "a"], status("active", text="Water the fernery"))
    plan(question("j"), ["2"], {"text": "Which day is 03/04? → 4 March"})
    plan(question("k"), ["e", *"Neither", finish], {"text": "Which day is 03/04? → Neither"})
    plan(question("l"), ["a"], {"kind": "question"})
    plan(challenged("Dates put the day first"), ["e", *" of Porto", finish], {"applies_when": "logs of Porto"})
    plan(challenged("Retry until it works"), ["d"], status("disabled"))
    plan(pair("m", "## Decision", "ok thanks"), ["e", "Space", "d"], active, status("deleted"))
    lift = inbox.remember("The lift is closed this week only", observed_at="2020-03-02T09:00:00Z", user_id="n")
    plan([lift], ["d"], status("expired"))
    return steps, expected


def test_twenty_mixed_proposals_are_cleared_by_keyboard_alone(hub, inbox, page, expect):
    steps, expected = twenty_mixed_proposals(inbox)
    hub.run("scan", "--no-grace")
    card = inbox.open(waiting=20)
    keys_for = {one["id"]: steps[one["memory_ids"][0]] for one in inbox.proposals()}
    while card:
        *first, last = keys_for.pop(card)
        for key in first:
            page.keyboard.press(key)
        card = press_and_wait(page, last)

    expect(page.get_by_role("heading", name="All reviewed")).to_be_visible()
    assert (keys_for, inbox.proposals()) == ({}, [])
    for memory, outcome in expected:
        assert outcome.items() <= inbox.read(memory).items()


def test_moving_selecting_snoozing_undoing_and_help(inbox, page, expect):
    inbox.hold("Quote every path", "Lock the door", "Water the fern")
    first = inbox.open(waiting=3)
    second = press_and_wait(page, "j")
    page.keyboard.press("x")
    for key in ("w", *"hm", "Escape"):
        page.keyboard.press(key)
    assert press_and_wait(page, "k") == first
    assert press_and_wait(page, "a") == second
    expect(page.get_by_label("Note on your decision")).to_have_value("hm")
    inbox.hold("Feed the cat")
    expect(page.get_by_role("list", name="Waiting proposals")).to_contain_text("Feed the cat")
    expect(page.get_by_role("checkbox", name="Lock the door")).to_be_checked()
    expect(page.get_by_role("form", name="1 selected")).to_be_visible()
    page.keyboard.press("Shift+X")
    expect(page.get_by_role("button", name="Approve these…")).to_be_focused()

    assert press_and_wait(page, "s") != second
    assert press_and_wait(page, "z") == second
    assert press_and_wait(page, "z") == first
    assert [one["snoozed_until"] for one in inbox.proposals()] == [None] * 4

    page.keyboard.press("?")
    page.keyboard.press("a")
    page.get_by_role("button", name="Turn shortcuts off").click()
    expect(page.locator("[aria-keyshortcuts]")).to_have_count(0)
    seen_card(page)
    page.keyboard.press("a")
    page.get_by_role("button", name="Discard it", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Discard it")
    assert inbox.proposals("applied") == []


def test_keys_that_were_not_meant_decide_nothing(inbox, page):
    lessons = inbox.hold("Quote every path", "Lock the door", "Water the fern")
    first = inbox.open(waiting=3)
    posts, devtools = [], page.context.new_cdp_session(page)
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))

    def key_down(**details):
        devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **details})

    for key in ("Control+a", "Alt+a", "Meta+a", "e", *"arb1zs"):
        page.keyboard.press(key)
    devtools.send("Input.imeSetComposition", {"text": "ㄇ", "selectionStart": 1, "selectionEnd": 1})
    key_down(key="Enter", code="Enter", modifiers=2)
    key_down(key="Escape", code="Escape")
    devtools.send("Input.insertText", {"text": "門"})
    assert page.locator("textarea:focus").input_value() == "Quote every patharb1zs門"
    page.keyboard.press("Escape")
    key_down(key="a", code="KeyA", autoRepeat=True)
    assert (seen_card(page), posts) == (first, [])

    # Outside a box, an input method hides the letter but not the key. The second press is the one to be ignored.
    held = []
    page.route(f"**/{first}/", lambda route: held.append(route))
    with page.expect_request(f"**/{first}/"):
        key_down(key="Process", code="KeyD", windowsVirtualKeyCode=229)
    page.keyboard.press("a")
    page.evaluate(
        """document.addEventListener("htmx:afterSettle", () => setTimeout(() => {
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "a", bubbles: true}));
        }), {once: true})"""
    )
    held[0].continue_()
    page.locator(f'#detail[data-seen]:not([data-card="{first}"])').wait_for()
    assert len(posts) == 1
    assert [inbox.read(one)["status"] for one in lessons] == ["rejected", "pending", "pending"]


def test_shift_and_a_number_say_that_the_other_side_was_wrong_and_p_pins(inbox, page, expect):
    old, new = (inbox.remember(f"Deploys are on {day}") for day in ("Tuesday", "Thursday"))
    inbox.open(waiting=1)

    page.keyboard.press("Shift+Digit2")

    eventually(lambda: inbox.read(old)["status"] == "superseded")
    assert inbox.read(old)["valid_until"] == old["valid_from"]
    page.goto(inbox.url.replace("inbox/", f"memories/{new['id']}/"))
    page.keyboard.press("p")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    assert inbox.read(new)["pinned"]
