import shutil

import pytest

from tests.cast import PASSWORD


@pytest.fixture(scope="module")
def chromium():
    # Imported here, since the default test run does not install Playwright.
    from playwright.sync_api import expect, sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "Chromium is not on the PATH."
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def expect(chromium):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def page(chromium, hub):
    """The owner's browser, signed in through the first-run link of `serve --demo`."""
    hub.serve("--demo")
    with chromium.new_context() as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        page.goto(hub.setup_link)
        page.get_by_label("Username", exact=True).fill("olive")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        yield page
        assert errors == []
    assert "Traceback" not in hub.output()
