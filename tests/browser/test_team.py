"""Getting in, in a real browser and under the content security policy."""

import re
from functools import partial

import pytest

from tests.accounts.provider import running_provider
from tests.cast import PASSWORD
from tests.hub import eventually
from tests.loopback import free_port, serving_mail

pytestmark = pytest.mark.browser


@pytest.fixture
def provider(hub):
    with running_provider() as provider:
        hub.env |= {
            "MEMORYHUB_OIDC_ISSUER": provider.url,
            "MEMORYHUB_OIDC_NAME": provider.settings.name,
            "MEMORYHUB_OIDC_CLIENT_ID": provider.settings.client_id,
            "MEMORYHUB_OIDC_CLIENT_SECRET": provider.settings.client_secret,
            "no_proxy": "127.0.0.1",
        }
        yield provider


@pytest.fixture
def mailbox(hub, monkeypatch):
    """A mailed link needs the server's address beforehand."""
    port = free_port()
    monkeypatch.setattr(hub, "serve", partial(hub.serve, "--port", str(port)))
    with serving_mail() as mailbox:
        hub.env |= {
            "MEMORYHUB_EMAIL_URL": f"smtp://127.0.0.1:{mailbox.port}",
            "MEMORYHUB_EMAIL_FROM": "hub@example.org",
            "MEMORYHUB_URL": f"http://127.0.0.1:{port}",
        }
        yield mailbox


@pytest.fixture
def guest(chromium):
    with chromium.new_context(timezone_id="Asia/Taipei") as context:
        yield context.new_page()


def invite(page):
    page.get_by_role("link", name="Settings", exact=True).click()
    page.get_by_role("link", name="Members", exact=True).click()
    page.get_by_role("button", name="Create invitation link").click()
    return page.get_by_label("Invitation link").input_value()


def test_from_an_invitation_to_a_first_decision(hub, page, guest, expect):
    waiting = len(hub.api(hub.demo_token, "GET", "/proposals?kind=conflict")["items"])
    guest.goto(invite(page))
    guest.get_by_label("Username", exact=True).fill("noor")
    guest.get_by_label("Password", exact=True).fill(PASSWORD)
    guest.get_by_role("button", name="Create account").click()
    guest.get_by_role("button", name=re.compile("^Keep this one")).first.click()
    expect(guest.get_by_role("button", name=re.compile("^Undo")).first).to_be_visible()
    assert len(hub.api(hub.demo_token, "GET", "/proposals?kind=conflict")["items"]) == waiting - 1

    guest.get_by_role("link", name="noor", exact=True).first.click()
    expect(guest.get_by_label("Time zone")).to_contain_text("Follow the browser (Asia/Taipei)")


def test_an_invitation_through_the_provider(provider, page, guest, expect):
    guest.goto(invite(page))
    guest.get_by_role("button", name="Continue with Harbour ID").click()
    expect(guest.get_by_label("Username", exact=True)).to_have_value("noor")
    guest.get_by_role("button", name="Create account").click()
    guest.get_by_role("button", name="Sign out").click()
    guest.get_by_role("button", name="Continue with Harbour ID").click()
    expect(guest).to_have_url(re.compile("/inbox/"))


def test_from_a_reloaded_invitation_to_a_forgotten_password(mailbox, page, guest, expect):
    guest.goto(invite(page))
    page.reload()
    expect(page.get_by_role("list", name="Invitations").get_by_role("listitem")).to_have_count(1)
    guest.get_by_label("Username", exact=True).fill("noor")
    guest.get_by_label("Password", exact=True).fill(PASSWORD)
    guest.get_by_label("Email").fill("noor@example.org")
    guest.get_by_role("button", name="Create account").click()
    guest.get_by_role("button", name="Sign out").click()

    guest.get_by_role("link", name="Forgot your password?").click()
    guest.get_by_label("Email").fill("noor@example.org")
    guest.get_by_role("button", name="Send me a link").click()
    links = eventually(lambda: re.findall(r"\S+/reset/\S+", " ".join(one.get_content() for one in mailbox.received)))
    guest.goto(links[0])
    guest.get_by_label("New password").fill("another fictional password")
    guest.get_by_role("button", name="Set password").click()
    guest.get_by_label("Password", exact=True).fill("another fictional password")
    guest.get_by_role("button", name="Sign in").click()
    expect(guest).to_have_url(re.compile("/inbox/"))
    assert guest.goto(links[0]).status == 404


def test_the_api_reference_needs_no_other_host(hub, page, expect):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{hub.url}/api/v1/docs")
    page.get_by_text("/api/v1/recall", exact=True).click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    assert {url for url in asked if not url.startswith((hub.url, "data:"))} == set()
