"""A person's changes to their own ways in are in the installation's audit log."""

import pytest
from django.urls import reverse

from memoryhub.accounts import credentials
from memoryhub.environment import OidcSettings
from memoryhub.models import AuditEntry, User
from memoryhub.vocabulary import Event
from tests.accounts.helpers import sign_in, turn_on_two_factor
from tests.cast import PASSWORD, signed_in

pytestmark = pytest.mark.slow


def test_each_change_leaves_one_entry_which_only_they_and_the_owner_read(team, owner, settings):
    settings.OIDC = OidcSettings(issuer="https://id.example.org", name="ID", client_id="hub", client_secret="fictional")
    mei = User.objects.create_user("mei", password=PASSWORD)
    browser = sign_in("mei").client

    browser.post(reverse("change_password"), {"password": "too short"})
    browser.post(reverse("change_password"), {"password": "another fictional password"})
    for _twice in range(2):
        browser.post(reverse("change_email"), {"email": "mei@example.org"})
    turn_on_two_factor(browser)
    browser.post(reverse("mfa_generate_recovery_codes"))
    browser.post(reverse("mfa_deactivate_totp"))
    for _twice in range(2):
        credentials.connect_provider(mei, "subject-1")
    for _twice in range(2):
        browser.post(reverse("oidc_disconnect"))

    entries = AuditEntry.objects.filter(actor_name="mei", workspace=None).order_by("created_at")
    assert [entry.event for entry in entries] == [
        Event.PASSWORD_CHANGED,
        Event.EMAIL_CHANGED,
        Event.TWO_FACTOR_ADDED,
        Event.RECOVERY_CODES_REPLACED,
        Event.TWO_FACTOR_REMOVED,
        Event.SINGLE_SIGN_ON_CONNECTED,
        Event.SINGLE_SIGN_ON_DISCONNECTED,
    ]
    page = reverse("audit", args=["harbour"])
    assert "changed their password" in signed_in(owner).get(page).text
    team.add_member("mei", "viewer")
    assert "changed their password" in browser.get(page).text
    assert "changed their password" not in signed_in(team.admin).get(page).text
