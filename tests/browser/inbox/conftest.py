"""One server for a module's tests, and on it an empty workspace for each."""

import re

import pytest

from tests.browser.inbox.helpers import Inbox
from tests.hub import Hub


def is_our_error(line):
    """The browser logs each refusal's status too, which tests provoke."""
    return line.type == "error" and not re.match("Failed to load resource|Response Status Error Code", line.text)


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
        page.on("console", lambda line: is_our_error(line) and errors.append(line.text))
        inbox = Inbox(hub, page)
        page.goto(inbox.url)
        inbox.sign_in(page)
        yield inbox
        assert errors == []


@pytest.fixture
def page(inbox):
    return inbox.page
