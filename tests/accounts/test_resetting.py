import io
import re
from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from memoryhub.accounts.credentials import reset_key_for
from memoryhub.models import AuditEntry
from memoryhub.vocabulary import Event
from memoryhub.web.accounts.sign_in import _outbox
from tests.accounts.helpers import is_signed_in, link_on, membership_of, sign_in, turn_on_two_factor
from tests.cast import signed_in
from tests.loopback import serving_mail
from tests.web.pages import buttons, press, url

NEW_PASSWORD = "another fictional password"


@pytest.fixture
def mailbox(settings):
    with serving_mail() as mailbox:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mailbox.port
        settings.PUBLIC_URL = "https://memory.example.org"
        yield mailbox


def ask_for_a_link(email):
    form = Client(headers={"Host": "localhost:666"}).get(reverse("forgotten_password"))
    page = press(form, "Send me a link", email=email)
    _outbox.submit(lambda: None).result()
    return page


def use(link):
    return press(Client().get(link), "Set password", password=NEW_PASSWORD)


def command(*arguments):
    printed = io.StringIO()
    call_command("resetpassword", *arguments, stdout=printed, stderr=io.StringIO())
    return printed.getvalue().strip()


@pytest.mark.slow
def test_a_mailed_link_works_once_ends_sessions_and_lifts_the_throttle(mei, mailbox):
    session = sign_in("mei").client
    for _attempt in range(5):
        sign_in("mei", "wrong")
    ask_for_a_link("MEI@example.org")
    (mail,) = mailbox.received
    link = re.search(r"https://memory\.example\.org(/\S+)", mail.get_content())[1]
    assert (mail["To"], is_signed_in(session)) == ("mei@example.org", True)

    assert press(Client().get(link), "Set password", password="short").status_code == 422
    assert "Your new password is set" in use(link).text
    assert not is_signed_in(session)
    assert Client().get(link).status_code == 404
    assert is_signed_in(sign_in("mei", NEW_PASSWORD).client)


def test_the_answer_is_the_same_for_any_address_even_if_the_mail_fails(mei, mailbox, caplog):
    mailbox.reply = "451 Try again later"
    for status in (200, 200, 200, 429):
        known, unknown = ask_for_a_link("mei@example.org"), ask_for_a_link("kai@example.org")
        assert (known.status_code, known.text.replace("mei@", "kai@")) == (status, unknown.text)
    assert caplog.text.count("was not sent") == 3


def test_an_account_without_a_password_gets_no_mail(mei, mailbox):
    mei.set_unusable_password()
    mei.save()
    ask_for_a_link(mei.email)
    assert mailbox.received == []


@pytest.mark.usefixtures("mailbox")
@pytest.mark.parametrize("missing", ["EMAIL_HOST", "PUBLIC_URL"])
def test_without_a_mail_server_or_a_public_address_the_page_names_the_other_ways(client, mei, settings, missing):
    setattr(settings, missing, "")
    page = client.post(reverse("forgotten_password"), {"email": mei.email})
    assert (buttons(page), "on its way" in page.text, "resetpassword" in page.text) == ([], False, True)


def test_a_link_lasts_a_day_and_a_made_up_one_is_not_found(client, mei):
    key = reset_key_for(mei)
    for made_up in ("x", f"{mei.pk}.", f"{mei.pk - 1}.{key.partition('.')[2]}", "9" * 5000 + ".a-b", "².a-b"):
        assert client.get(reverse("reset_password", args=[made_up])).status_code == 404
    for hours, status in ((23, 200), (25, 404)):
        with time_machine.travel(timezone.now() + timedelta(hours=hours)):
            assert client.get(reverse("reset_password", args=[key])).status_code == status


@pytest.mark.slow
def test_the_owner_makes_a_link_which_leaves_the_second_factor_in_place(mei):
    session = sign_in("mei").client
    turn_on_two_factor(session)
    browser, page = sign_in("owner").client, url("reset_member_password", membership_of("mei").id)
    replaced, link = (link_on(press(browser.get(page), "Reset password")) for _twice in range(2))

    assert not is_signed_in(session)
    assert Client().get(replaced).status_code == 404
    assert not is_signed_in(use(link).client)
    assert sign_in("mei", NEW_PASSWORD).wsgi_request.path == reverse("mfa_authenticate")
    entries = AuditEntry.objects.filter(event=Event.PASSWORD_RESET).order_by("id")
    assert [entry.actor_name for entry in entries] == ["owner", "owner", "mei"]


def test_an_admin_cannot_reset_a_password(team, mei):
    admin = signed_in(team.admin)
    assert "Reset password" not in admin.get(url("members")).text
    assert admin.post(url("reset_member_password", membership_of("mei").id)).status_code == 403
    assert is_signed_in(sign_in("mei").client)


def test_the_command_line_also_removes_a_lost_second_factor(mei):
    session = sign_in("mei").client
    turn_on_two_factor(session)
    use(command("mei", "--remove-two-factor"))

    assert not is_signed_in(session)
    assert is_signed_in(sign_in("mei", NEW_PASSWORD).client)
    assert AuditEntry.objects.get(event=Event.TWO_FACTOR_REMOVED).actor_name == "command line"
    with pytest.raises(CommandError, match="Nobody has the username 'kai'"):
        command("kai")


def test_reloading_ends_neither_the_link_nor_the_password_that_it_set(mei):
    asking = sign_in("owner").client.get(url("reset_member_password", membership_of("mei").id))
    link = link_on(press(asking, "Reset password"))
    assert press(asking, "Reset password").status_code == 409
    use(link)
    assert press(asking, "Reset password").status_code == 409
    assert is_signed_in(sign_in("mei", NEW_PASSWORD).client)


def test_a_link_for_an_account_without_a_password_names_it_and_works_once(mei):
    mei.set_unusable_password()
    mei.save()
    link = reverse("reset_password", args=[reset_key_for(mei)])
    assert "Your account <b>mei</b> has no password" in Client().get(link).text
    assert is_signed_in(press(use(link), "Sign in", password=NEW_PASSWORD).client)
    assert Client().get(link).status_code == 404
