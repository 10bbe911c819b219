"""With the content security policy out of the way, only escaping stands between a stored text and a script."""

import json

import pytest

from tests.loopback import serving
from tests.text.planting import MARKUP

pytestmark = pytest.mark.browser

PLANT_AND_WALK = """
import json
from django.test.utils import setup_test_environment
from tests.cast import signed_in
from tests.text import planting, walking
setup_test_environment()
client = signed_in(planting.plant({webhook_url!r}))
found = walking.pages(client, *walking.starts(), methods=["get"])
showing = {{page.request.get_full_path(): page.view for page in found if page.shows_markup}}
print(json.dumps({{"cookies": {{name: one.value for name, one in client.cookies.items()}}, "showing": showing}}))
"""


def test_planted_markup_never_runs(hub, chromium, expect):
    with serving(lambda _request: (200, b"ok")) as endpoint, chromium.new_context(bypass_csp=True) as context:
        hub.run("migrate")
        planted = json.loads(hub.run("shell", "-v0", "-c", PLANT_AND_WALK.format(webhook_url=endpoint.url)))
        hub.serve()
        context.add_cookies([{"name": name, "value": one, "url": hub.url} for name, one in planted["cookies"].items()])
        page, alerts = context.new_page(), []
        page.on("dialog", lambda dialog: (alerts.append(page.url), dialog.dismiss()))

        def is_inert():
            return not alerts and page.locator("[planted]").count() == 0

        # The last address of each view, and every card.
        chosen = {view if view != "card" else address: address for address, view in planted["showing"].items()}
        assert len(chosen) > 30
        for address in chosen.values():
            page.goto(hub.url + address)
            assert is_inert(), address

        # From here on, scripts put the answers into the page.
        page.goto(hub.url + next(address for address, view in planted["showing"].items() if view == "inbox"))
        next_card = page.get_by_role("link", name="Next card").get_attribute("href")
        page.keyboard.press("j")
        expect(page).to_have_url(hub.url + next_card)
        page.keyboard.press("c")
        page.locator("#comment").fill(f"Typed {MARKUP}")
        page.get_by_role("button", name="Add comment").click()
        expect(page.locator("body")).to_contain_text(f"Typed {MARKUP}")
        assert is_inert()

        with page.expect_event("dialog"):
            page.evaluate("markup => { document.body.innerHTML = markup }", MARKUP)
        assert not is_inert(), "This test could not have failed."
    assert "Traceback" not in hub.output()
