"""One server for a module's tests, and on it an empty workspace for each."""

import pytest

from tests.browser.inbox.helpers import Inbox
from tests.hub import Hub


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with Hub(tmp_path_factory.mktemp("hub")) as hub:
        hub.serve()
        yield hub
        assert "Traceback" not in hub.output()


@pytest.fixture
def inbox(hub, chromium):
    with chromium.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        inbox = Inbox(hub, page)
        page.goto(inbox.url)
        inbox.sign_in(page)
        yield inbox
        assert errors == []


@pytest.fixture
def page(inbox):
    return inbox.page
