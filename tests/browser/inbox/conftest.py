"""One server for a module's tests, and on it an empty workspace for each."""

import re

import pytest

from tests.browser.inbox.helpers import Inbox
from tests.hub import Hub

# A refusal, which tests provoke, and a request that gave way to a newer one are logged as errors too.
EXPECTED = re.compile("Failed to load resource|Response Status Error Code|htmx:afterRequest|htmx:sendAbort")


def is_our_error(line):
    return line.type == "error" and not EXPECTED.match(line.text)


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
