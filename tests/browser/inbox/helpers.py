import json
from uuid import uuid4

from tests.cast import PASSWORD
from tests.hub import eventually

NEW_TEAM = """
import json
from tests.cast import PASSWORD, Team
User.objects.get_or_create(username="owner", is_superuser=True)
team = Team({name!r})
for user in User.objects.filter(memberships__workspace=team.workspace).exclude(memberships__role="viewer"):
    user.set_password(PASSWORD)
    user.save()
print(json.dumps([team.agent.token, team.admin.token]))
"""


class Inbox:
    """A reviewer's page, with tokens to fill the workspace and to check on it."""

    def __init__(self, hub, page):
        self.hub, self.page, self.name = hub, page, f"team{uuid4().hex[:8]}"
        self.url = f"{hub.url}/w/{self.name}/inbox/"
        self._agent, self._reviewer = json.loads(hub.run("shell", "-v0", "-c", NEW_TEAM.format(name=self.name)))

    def sign_in(self, page, role="reviewer"):
        page.get_by_label("Username", exact=True).fill(f"{self.name}-{role}")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password", exact=True).press("Enter")
        page.get_by_role("heading", name="Inbox").wait_for()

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
