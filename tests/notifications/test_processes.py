from datetime import UTC, datetime

import pytest

from tests.hub import eventually
from tests.loopback import free_port, serving_mail
from tests.notifications.helpers import PATH, is_signed_with

pytestmark = pytest.mark.processes

SET_UP = """
from memoryhub.notifications.webhooks import add_webhook
from memoryhub.models import User, Workspace
owner = User.objects.create_superuser("olive", "olive@example.org", "a fictional password", time_zone={zone!r})
print(add_webhook(Workspace.objects.get(), name="Review", url={url!r}, language="en", owner=owner).secret)
"""
RETRY_NOW = """
from django.utils import timezone
from memoryhub.models import Delivery
print(Delivery.objects.exclude(problem="").update(next_attempt_at=timezone.now()))
"""
STATES = "from memoryhub.models import Delivery; print(*Delivery.objects.values_list('state', flat=True))"


def test_two_sets_of_workers_tell_of_a_conflict_once_and_retry(hub, endpoint):
    def shell(code):
        return hub.run("shell", "--no-imports", "--command", code)

    port = free_port()
    with serving_mail() as mailbox:
        hub.env |= {
            "MEMORYHUB_EMAIL_URL": f"smtp://127.0.0.1:{mailbox.port}",
            "MEMORYHUB_EMAIL_FROM": "hub@example.org",
            "MEMORYHUB_URL": f"http://127.0.0.1:{port}",
        }
        token = hub.serve("--port", str(port)).token("--agent", "scribe")
        for command in ("worker", "beat") if hub.env.get("MEMORYHUB_REDIS_URL") else ("jobs",):
            hub.start(command)
        for day in ("Tuesday", "Thursday"):
            hub.api(token, "POST", "/memories", {"text": f"Deploys are on {day}"})
        eventually(lambda: hub.api(token, "GET", "/proposals")["items"])

        endpoint.answer = 503, b""
        where_it_is_noon = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"
        secret = shell(SET_UP.format(zone=where_it_is_noon, url=endpoint.url + PATH))
        eventually(lambda: endpoint.received)
        endpoint.answer = 200, b""
        eventually(lambda: shell(RETRY_NOW) == "1" or len(endpoint.received) > 1)
        eventually(lambda: shell(STATES) == "sent sent")

    [mail], [refused, accepted] = mailbox.received, endpoint.received
    assert f"{hub.url}/w/harbour/inbox/" in mail.get_content()
    assert refused.headers["webhook-id"] == accepted.headers["webhook-id"]
    assert (accepted.body["data"]["by_kind"], is_signed_with(secret, accepted)) == ({"conflict": 1}, True)
    logs = "".join(log.read_text() for log in hub.folder.glob("*.log"))
    assert not any(words in logs for words in (PATH, secret, "Traceback"))
