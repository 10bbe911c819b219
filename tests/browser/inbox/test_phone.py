import pytest

pytestmark = pytest.mark.browser

FINGER = 44
TARGETS = ".inbox :is(button, summary, .back, .tick, .chips a):visible"


@pytest.mark.parametrize(("width", "height"), [(390, 844), (360, 640)])
def test_both_sides_of_a_conflict_and_its_buttons_are_in_view(inbox, page, width, height):
    for day in ("Tuesday", "Thursday"):
        inbox.remember(f"Deploys to the production cluster in Frankfurt are on {day}")
    inbox.open(waiting=1)
    phone = {"viewport": {"width": width, "height": height}, "is_mobile": True, "has_touch": True}
    with page.context.browser.new_context(storage_state=page.context.storage_state(), **phone) as context:
        small = context.new_page()
        small.goto(inbox.url)
        targets = [one.bounding_box() for one in small.locator(TARGETS).all()]
        small.get_by_role("list", name="Waiting proposals").get_by_role("link").tap()
        small.locator(".is-opened[data-seen]").wait_for()
        targets += [one.bounding_box() for one in small.locator(TARGETS).all()]
        needed = [one.bounding_box() for one in small.locator(".claim, #decision button:visible").all()]

    assert len(needed) == 6
    assert [box for box in needed if box["y"] + box["height"] > height or box["x"] + box["width"] > width] == []
    assert [box for box in targets if min(box["width"], box["height"]) < FINGER] == []
