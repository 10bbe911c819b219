import base64
import hashlib
import hmac
import threading
from datetime import UTC, datetime, timedelta

from django.utils import timezone

from memoryhub.core.access import SCHEDULE
from memoryhub.models import Backup, Job, Proposal, User
from memoryhub.notifications.webhooks import add_webhook
from memoryhub.vocabulary import Lane
from memoryhub.worker.handlers import fire_due_schedules
from memoryhub.worker.runner import drain

MORNING = datetime(2030, 5, 1, 9, tzinfo=UTC)
PATH = "/services/fictional-channel-key"


def work():
    """What the clock and the outbox's worker would do just now."""
    fire_due_schedules()
    drain(Lane.OUTBOX, threading.Event())
    assert not Job.objects.exclude(error="").exists()


def let_pass(time_machine, times=1, **step):
    for _ in range(times):
        time_machine.shift(timedelta(**step))
        work()


def propose(team, kind="prune", **fields):
    return Proposal.objects.create(workspace=team.workspace, kind=kind, rule="noise", **fields)


def note_backup(state, **fields):
    return Backup.objects.create(state=state, trigger="scheduled", **SCHEDULE.stamp(), **fields)


def subscribe(who, **fields):
    user = who if isinstance(who, User) else User.objects.get(username=who.actor.name)
    usual = {"email": f"{user.username}@example.org", "last_login": timezone.now()}
    User.objects.filter(pk=user.pk).update(**usual | fields)
    return user


def hook_up(team, server, owner, path=PATH):
    return add_webhook(team.workspace, name="Review channel", url=server.url + path, language="en", owner=owner)


def snoozed(**length):
    return {"snoozed_until": timezone.now() + timedelta(**length)}


def is_signed_with(secret, request):
    """As a receiver would check it, from the specification and with none of memoryhub's code."""
    headers = request.headers
    content = b".".join([headers["webhook-id"].encode(), headers["webhook-timestamp"].encode(), request.raw])
    expected = hmac.new(base64.b64decode(secret[len("whsec_") :]), content, hashlib.sha256).digest()
    return f"v1,{base64.b64encode(expected).decode()}" in headers["webhook-signature"].split(" ")
