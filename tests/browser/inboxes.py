"""The inbox of an empty workspace, on a running server."""

from tests.cast import PASSWORD
from tests.hub import eventually


class Inbox:
    """The owner's view of Harbour, with tokens to fill it and to check on it."""

    def __init__(self, hub, page):
        self.hub, self.page, self.url = hub, page, f"{hub.url}/w/harbour/inbox/"
        self._agent = hub.token("--agent", "scribe")
        self._reviewer = hub.token("--member", "ada", "--role", "admin")

    def as_agent(self, method, path, body=None):
        return self.hub.api(self._agent, method, path, body)

    def as_reviewer(self, method, path, body=None):
        return self.hub.api(self._reviewer, method, path, body)

    def remember(self, text, **fields):
        return self.as_agent("POST", "/memories", {"text": text, **fields})

    def hold(self, *texts):
        return [self.remember(text, kind="lesson", applies_when="always", basis="It happened") for text in texts]

    def read(self, memory):
        return self.as_reviewer("GET", f"/memories/{memory['id']}")

    def proposals(self, status="open"):
        return self.as_reviewer("GET", f"/proposals?status={status}")["items"]

    def open(self, *, waiting):
        eventually(lambda: len(self.proposals()) == waiting)
        self.page.goto(self.url)
        return seen_card(self.page)


def seen_card(page):
    """Waits until the card has been shown long enough for a key to decide it. Returns its id."""
    return page.locator("#detail[data-seen]").get_attribute("data-card")


def press_and_wait(page, key):
    """For a key that redraws the card."""
    before = page.query_selector("#detail")
    page.keyboard.press(key)
    before.wait_for_element_state("hidden")
    return seen_card(page)


def sign_in(page, name="olive"):
    page.get_by_label("Username", exact=True).fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password", exact=True).press("Enter")
