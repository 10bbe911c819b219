from datetime import timedelta

import pytest
from django.utils import timezone, translation

from memoryhub.models import Delivery, Membership, Proposal, User, Workspace
from memoryhub.notifications import mail
from tests.notifications.helpers import let_pass, propose, snoozed, subscribe, work

pytestmark = pytest.mark.usefixtures("never_overdue")


@pytest.fixture
def reader(reviewer, mailbox):
    return subscribe(reviewer)


def test_it_gives_counts_an_age_and_a_link_and_no_memory(team, agent, reader, mailbox, time_machine):
    for day in ("Tuesday", "Thursday"):
        agent.remember(f"Deploys are on {day}", user_id="marisol")
    team.scan()
    propose(team), propose(team), propose(team, "merge", **snoozed(days=5))

    let_pass(time_machine, days=2)

    [mail] = mailbox.received
    assert (mail["To"], mail["Subject"]) == ("harbour-reviewer@example.org", "3 proposals wait for review in Harbour")
    assert mail.get_content().splitlines()[1:4] == [
        "Changed: 1 · Clean-up: 2",
        "The oldest has waited 2\xa0days.",
        "https://hub.example.org/w/harbour/inbox/",
    ]
    assert not any(word in f"{mail.items()} {mail.get_content()}" for word in ("Deploys", "Tuesday", "marisol"))


@pytest.mark.slow
def test_a_proposal_that_waits_eight_days_makes_one_digest(team, reader, mailbox, time_machine):
    propose(team)
    let_pass(time_machine, times=16, hours=12)
    assert len(mailbox.received) == 1


def test_more_news_waits_for_the_next_morning(team, reader, mailbox, time_machine):
    counts = []
    for hours in (0, 8, 14, 1):
        time_machine.shift(timedelta(hours=hours))
        propose(team)
        work()
        counts.append(len(mailbox.received))
    assert counts == [1, 1, 1, 2]


def test_the_end_of_a_snooze_is_news(team, reader, mailbox, time_machine):
    propose(team, **snoozed(days=2))
    let_pass(time_machine, days=1)
    assert mailbox.received == []
    let_pass(time_machine, times=3, days=1)
    assert len(mailbox.received) == 1


@pytest.mark.parametrize(("zone", "hour"), [("Asia/Taipei", 0), ("America/Los_Angeles", 15), ("Not/A_Zone", 10)])
def test_it_comes_in_the_readers_daytime(team, reader, mailbox, time_machine, zone, hour):
    subscribe(reader, time_zone=zone)
    propose(team)
    let_pass(time_machine, times=16, hours=1)
    assert Delivery.objects.get(state="sent").finished_at.hour == hour


def test_one_digest_covers_the_workspaces_that_one_reviews(team, outsiders, reader, owner, mailbox):
    subscribe(owner)
    Membership.objects.create(workspace=outsiders.workspace, user=reader, role="viewer")
    propose(team), propose(outsiders)

    work()

    mails = {mail["To"].split("@")[0]: mail for mail in mailbox.received}
    assert {name: "Elsewhere" in mail.get_content() for name, mail in mails.items()} == {
        "owner": True,
        "harbour-reviewer": False,
    }
    assert mails["owner"]["Subject"] == "2 proposals wait for review"


@pytest.mark.parametrize("fields", [{"wants_digest": False}, {"email": ""}, {"is_active": False}, {"last_login": None}])
def test_only_those_who_want_it_and_can_review_get_it(team, reader, mailbox, fields):
    subscribe(team.admin), subscribe(team.viewer), subscribe(reader, **fields)
    propose(team)
    work()
    assert [mail["To"] for mail in mailbox.received] == ["harbour-admin@example.org"]


def test_with_no_mail_server_nothing_is_queued(team, reviewer):
    subscribe(reviewer)
    propose(team)
    work()
    assert not Delivery.objects.exists()


def test_with_no_public_address_there_is_no_link(team, reader, mailbox, settings):
    settings.PUBLIC_URL = None
    propose(team)
    work()
    assert "/inbox/" not in mailbox.received[0].get_content()


def test_it_is_written_in_the_readers_language(team, reader, mailbox, monkeypatch):
    monkeypatch.setattr(mail, "headline", lambda *_: translation.get_language())
    subscribe(reader, language="zh-hant")
    propose(team)
    work()
    assert mailbox.received[0]["Subject"] == "zh-hant"


@pytest.mark.parametrize(
    ("name", "shown"),
    [("海港書店" * 20, "海港書店" * 20), ("Harbour\r\nBcc: eve@example.org\u2028x", "Harbour Bcc: eve@example.org x")],
    ids=["Chinese", "line breaks"],
)
def test_any_name_fits_the_headers(team, reader, mailbox, name, shown):
    Workspace.objects.update(name=name)
    propose(team)

    work()

    [mail] = mailbox.received
    assert (mail["Subject"].strip(), mail["Bcc"]) == (f"1 proposal waits for review in {shown}", None)
    assert mail["From"] == "记忆中心 <hub@example.org>"
    assert all(value.isascii() for _name, value in mail.raw_items())


def test_a_refused_mail_is_sent_again_with_the_same_id(team, reader, mailbox, time_machine):
    mailbox.reply = "451 Try later"
    propose(team)
    work()
    assert Delivery.objects.values_list("state", "problem", "status").get() == ("pending", "refused", 451)

    mailbox.reply = "250 OK"
    let_pass(time_machine, times=3, minutes=1)

    assert [mail["Message-ID"] for mail in mailbox.received] == [mailbox.refused[0]["Message-ID"]]


def test_a_retry_waits_out_the_night_and_is_that_days_digest(team, reader, mailbox, time_machine):
    mailbox.reply = "451 Try later"
    propose(team)
    let_pass(time_machine, hours=8, minutes=59)
    mailbox.reply = "250 OK"
    let_pass(time_machine, hours=14)
    assert mailbox.received == []

    let_pass(time_machine, minutes=1)
    time_machine.shift(timedelta(hours=1))
    propose(team)
    work()

    assert len(mailbox.received) == 1


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda: Membership.objects.all().delete(),
        lambda: Membership.objects.update(role="viewer"),
        lambda: User.objects.update(wants_digest=False),
        lambda: Proposal.objects.update(status="applied", closed_at=timezone.now()),
    ],
    ids=["removed", "demoted", "switched off", "decided"],
)
def test_a_retry_goes_by_what_is_true_by_then(team, reader, mailbox, time_machine, meanwhile):
    mailbox.reply = "451 Try later"
    propose(team)
    work()

    meanwhile()
    mailbox.reply = "250 OK"
    let_pass(time_machine, minutes=2)

    assert (mailbox.received, Delivery.objects.get().state) == ([], "dropped")


@pytest.mark.parametrize("problem", ["unreachable", "timeout"])
def test_a_dead_mail_server_is_named(team, reader, settings, deaf_socket, problem):
    if problem == "timeout":
        deaf_socket.listen()
    settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = deaf_socket.getsockname()[1], 0.1
    propose(team)
    work()
    assert Delivery.objects.values_list("state", "problem").get() == ("pending", problem)


def test_a_bad_address_holds_up_nobody_else(team, reader, mailbox):
    subscribe(team.admin, email="two\nlines@example.org")
    propose(team)
    work()
    assert (len(mailbox.received), Delivery.objects.get(state="pending").problem) == (1, "bad_address")


def test_old_rows_are_cleared_without_telling_old_news_again(team, reader, mailbox, time_machine):
    for _ in range(3):
        propose(team)
        let_pass(time_machine, days=1)
    let_pass(time_machine, times=2, days=31)
    assert (len(mailbox.received), Delivery.objects.get().number) == (3, 3)
