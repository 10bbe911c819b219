"""One worker, and a Redis that fails it at a chosen moment."""

import signal

import pytest
import redis
from filelock import FileLock

from tests.crash.servers import Redis
from tests.hub import Hub, eventually

pytestmark = pytest.mark.services

# A worker holds a message that is not yet due, as it briefly holds any.
SEND_FOR_LATER = "from memoryhub.core.broker import TICK, app; app.send_task(TICK, countdown=3600)"


@pytest.fixture
def broker():
    with Redis() as broker:
        yield broker.start()


@pytest.fixture
def client(broker):
    with redis.Redis.from_url(broker.url) as client:
        yield client


@pytest.fixture
def hub(tmp_path, broker):
    with Hub(tmp_path, MEMORYHUB_REDIS_URL=broker.url) as hub:
        yield hub


@pytest.fixture
def worker(hub, client):
    worker = hub.start("worker")
    eventually(client.pubsub_numpat)
    return worker


def test_a_worker_that_holds_a_message_outlives_redis(hub, broker, client, worker):
    hub.run("shell", "--no-imports", "--command", SEND_FOR_LATER)
    eventually(lambda: not client.llen("memoryhub.clock"))

    broker.crash()
    eventually(lambda: "ConnectionError" in hub.output("worker"))
    broker.start()

    eventually(lambda: worker.poll() is not None or client.pubsub_numpat())
    assert worker.poll() is None, hub.output("worker")


def test_a_worker_that_redis_refuses_hands_its_job_back_and_ends_as_a_failure(hub, client):
    def backup_job():
        return hub.run("shell", "-v0", "--command", "print(Job.objects.filter(kind='backup').earliest('id').state)")

    hub.token("--agent", "scribe")
    hub.run("shell", "-v0", "--command", "from memoryhub.core import jobs; jobs.enqueue(jobs.JobKind.BACKUP)")
    with FileLock(hub.data / "backup.lock"):
        worker = hub.start("worker")
        eventually(lambda: backup_job() == "running")

        client.execute_command("ACL", "SETUSER", "default", "-brpop")

        assert worker.wait(60) == 1
    assert "The worker has failed" in hub.output("worker")
    assert backup_job() == "retrying"


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
def test_being_told_to_stop_is_no_failure(worker, request_to_stop):
    worker.send_signal(request_to_stop)

    assert worker.wait(60) == 0
