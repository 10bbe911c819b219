import logging
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from memoryhub.models import Delivery, Webhook, Workspace
from memoryhub.notifications import delivering, planning
from memoryhub.notifications.delivering import run_deliver_job
from memoryhub.notifications.planning import run_notify_job
from memoryhub.notifications.webhooks import change_webhook, rotate_secret, send_test
from tests.backups.helpers import back_up, plain_bytes
from tests.loopback import serving
from tests.notifications.helpers import MORNING, PATH, hook_up, is_signed_with, let_pass, propose, subscribe, work

pytestmark = pytest.mark.usefixtures("never_overdue")


def test_the_body_is_signed_and_has_no_memory(team, agent, outsiders, webhook, endpoint):
    for day in ("Tuesday", "Thursday"):
        agent.remember(f"Deploys are on {day}", user_id="marisol")
    team.scan()
    propose(outsiders)

    work()

    [request] = endpoint.received
    link = "https://hub.example.org/w/harbour/inbox/"
    assert request.body == {
        "type": "proposals.waiting",
        "timestamp": MORNING.isoformat(),
        "text": f"1 proposal waits for review in Harbour\nChanged: 1\nThe oldest has waited 0\xa0minutes.\n{link}",
        "data": {
            "workspace": {"slug": "harbour", "name": "Harbour"},
            "count": 1,
            "by_kind": {"conflict": 1},
            "oldest_at": MORNING.isoformat(),
            "url": link,
        },
    }
    assert (request.path, int(request.headers["webhook-timestamp"])) == (PATH, MORNING.timestamp())
    assert is_signed_with(webhook.secret, request)
    assert not is_signed_with(webhook.secret, request._replace(raw=request.raw + b" "))


@pytest.mark.parametrize(
    ("path", "has_type"),
    [
        ("/hooks/ybndrfg8ejkmcpqxot1uwisza3", False),
        ("/chat/hooks/ybndrfg8ejkmcpqxot1uwisza3?team=harbour", False),
        ("/hooks/memoryhub", True),
        ("/hooks/ybndrfg8ejkmcpqxot1uwisza3/memoryhub", True),
    ],
)
def test_only_mattermost_is_sent_no_type(team, endpoint, owner, path, has_type):
    webhook = hook_up(team, endpoint, owner, path)
    propose(team)

    work()

    [request] = endpoint.received
    assert ("type" in request.body, request.body["text"].startswith("1 proposal waits")) == (has_type, True)
    assert is_signed_with(webhook.secret, request)


def test_a_name_can_neither_mention_nor_link(team, webhook, endpoint):
    name = "<!channel> @here\n<https://a.example|海港> [x](y) &"
    Workspace.objects.update(name=name)
    propose(team)

    work()

    [request] = endpoint.received
    headline = request.body["text"].split("\n")[0]
    assert not any(live in headline for live in ("<", ">", "@here", "://", "a.example", "]("))
    assert headline.replace("\u200b", "").endswith("&lt;!channel&gt; @here &lt;https://a.example|海港&gt; [x](y) &amp;")
    assert request.body["data"]["workspace"]["name"] == name
    assert is_signed_with(webhook.secret, request)


@pytest.mark.slow
def test_it_hears_of_new_proposals_at_most_hourly_and_of_old_ones_never_again(team, webhook, endpoint, time_machine):
    for _ in range(8):
        propose(team)
        let_pass(time_machine, minutes=10)
    let_pass(time_machine, times=8, days=1)
    assert [request.body["data"]["count"] for request in endpoint.received] == [1, 7, 8]


@pytest.mark.slow
def test_retries_keep_the_id_and_grow_apart_until_they_end(team, webhook, endpoint, time_machine):
    endpoint.answer = 500, b""
    propose(team)
    work()
    while (delivery := Delivery.objects.get()).state == "pending":
        time_machine.move_to(delivery.next_attempt_at - timedelta(seconds=1), tick=False)
        work()
        let_pass(time_machine, seconds=1)

    times = [int(request.headers["webhook-timestamp"]) - MORNING.timestamp() for request in endpoint.received]
    assert [seconds / 60 for seconds in times] == [0, 1, 6, 36, 156, 456, 1056]
    assert len({request.headers["webhook-id"] for request in endpoint.received}) == 1
    assert all(is_signed_with(webhook.secret, request) for request in endpoint.received)
    assert (delivery.state, delivery.problem, delivery.status) == ("failed", "refused", 500)


@pytest.mark.parametrize(
    ("retry_after", "minutes"),
    [("600", 10), ("Wed, 01 May 2030 11:00:00 GMT", 120), ("9" * 400, 24 * 60), ("0", 1), ("-5", 1), ("soon", 1)],
    ids=["seconds", "date", "too long", "none", "negative", "nonsense"],
)
def test_retry_after_is_honoured(team, webhook, endpoint, retry_after, minutes):
    endpoint.answer = 429, b"", {"Retry-After": retry_after}
    propose(team)
    work()
    assert Delivery.objects.get().next_attempt_at == MORNING + timedelta(minutes=minutes)


def test_no_redirect_is_followed_and_no_proxy_is_used(team, webhook, endpoint, monkeypatch):
    with serving(lambda _request: (200, b"")) as other:
        for variable in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(variable, other.url)
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        endpoint.answer = 307, b"", {"Location": other.url}
        propose(team)
        work()
    assert (len(endpoint.received), other.received, Delivery.objects.get().problem) == (1, [], "redirected")


def test_the_answers_body_is_not_read(team, webhook, endpoint):
    endpoint.answer = 200, b"the start", {"Content-Length": 10**12}
    propose(team)
    work()
    assert Delivery.objects.get().state == "sent"


@pytest.mark.slow
@pytest.mark.parametrize("problem", ["unreachable", "timeout"])
def test_a_dead_endpoint_does_not_stop_the_others(team, owner, endpoint, deaf_socket, monkeypatch, problem):
    monkeypatch.setattr("memoryhub.notifications.posting.DEADLINE_SECONDS", 1)
    if problem == "timeout":
        deaf_socket.listen()
    dead = hook_up(team, SimpleNamespace(url=f"http://127.0.0.1:{deaf_socket.getsockname()[1]}"), owner)
    hook_up(team, endpoint, owner)
    propose(team)

    work()

    assert (dead.deliveries.get().problem, len(endpoint.received)) == (problem, 1)


def test_a_failed_handshake_is_named(team, owner, endpoint):
    hook_up(team, SimpleNamespace(url=endpoint.url.replace("http:", "https:")), owner)
    propose(team)
    work()
    assert Delivery.objects.get().problem == "insecure"


def test_webhooks_go_before_mail(team, reviewer, webhook, mailbox, time_machine):
    subscribe(reviewer)
    propose(team)
    run_notify_job("")
    Delivery.objects.filter(webhook=None).update(next_attempt_at=MORNING - timedelta(minutes=1))
    run_deliver_job("")
    assert Delivery.objects.get(state="sent").webhook == webhook


@pytest.mark.parametrize("cure", ["test", "address"])
def test_an_endpoint_that_is_gone_is_left_alone_until_it_is_mended(team, owner, webhook, endpoint, time_machine, cure):
    endpoint.answer = 410, b""
    propose(team)
    let_pass(time_machine, times=3, hours=2)
    assert (len(endpoint.received), Webhook.objects.get().is_gone) == (1, True)

    endpoint.answer = 204, b""
    if cure == "test":
        send_test(team.workspace, webhook.pk, owner=owner)
    else:
        change_webhook(team.workspace, webhook.pk, name="Moved", url=f"{endpoint.url}/new", language="en", owner=owner)
    let_pass(time_machine, times=2, minutes=5)

    assert Delivery.objects.filter(topic="proposals.waiting", state="sent").count() == 1


def test_the_old_secret_signs_for_a_day_after_a_rotation(team, owner, webhook, endpoint, time_machine):
    rotated = rotate_secret(team.workspace, webhook.pk, made_at=webhook.secret_made_at, owner=owner)
    for _ in range(2):
        send_test(team.workspace, webhook.pk, owner=owner)
        let_pass(time_machine, hours=13)
    signed = [[is_signed_with(one.secret, request) for one in (webhook, rotated)] for request in endpoint.received]
    assert signed == [[True, True], [False, True]]


def test_two_workers_that_both_look_first_queue_one_message(team, webhook, endpoint, monkeypatch):
    propose(team)
    work()
    monkeypatch.setattr(planning, "last_delivery", lambda *_: None)
    run_notify_job("")
    work()
    assert len(endpoint.received) == 1


def test_two_workers_that_pick_the_same_message_send_it_once(team, webhook, endpoint, monkeypatch):
    claim = delivering._claim

    def overtaken(delivery):
        monkeypatch.setattr(delivering, "_claim", claim)
        run_deliver_job("")
        return claim(delivery)

    monkeypatch.setattr(delivering, "_claim", overtaken)
    propose(team)
    work()
    assert len(endpoint.received) == 1


def test_a_dead_workers_attempt_is_made_again_when_its_lease_ends(team, webhook, endpoint, time_machine):
    propose(team)
    run_notify_job("")
    Delivery.objects.update(attempts=1, next_attempt_at=timezone.now() + delivering.LEASE)
    work()
    assert endpoint.received == []
    let_pass(time_machine, minutes=10)
    assert len(endpoint.received) == 1


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_address_and_the_secret_are_in_no_backup_and_no_log(team, webhook, endpoint, time_machine, caplog):
    caplog.set_level(logging.DEBUG)
    propose(team)
    for endpoint.answer in [(404, f"No such channel: {PATH}".encode()), (200, b"")]:
        let_pass(time_machine, minutes=5)

    backup = plain_bytes(back_up().path).decode(errors="replace")

    assert ("webhook.changed" in backup, "failed: refused" in caplog.text) == (True, True)
    for text in (backup, caplog.text, str(list(Delivery.objects.values()))):
        assert PATH not in text
        assert webhook.secret.removeprefix("whsec_") not in text
