"""Celery's settings and its one message for jobs, which only names a lane. So losing Redis loses nothing."""

import ssl

import redis
from celery import Celery
from django.conf import settings
from kombu import Queue
from kombu.common import Broadcast
from kombu.transport.redis import Channel

from memoryhub.errors import Unavailable
from memoryhub.vocabulary import Lane

CLOCK_QUEUE = "memoryhub.clock"
# Every worker hears of a job. Otherwise one whose lane is busy could take the message from one that is idle.
LANES_QUEUE = "memoryhub.lanes"
_broadcast = Broadcast(LANES_QUEUE, routing_key="wake")
TICK, DRAIN = "memoryhub.tick", "memoryhub.drain"
TICK_SECONDS = 5
# A Redis that vanishes without closing its connections would otherwise be waited for for ever.
REDIS_SECONDS = 10
VERIFIED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}

# The next tick makes up for a lost message, so none is acknowledged or put back. Putting one back into a Redis that
# is down would end the worker.
Channel.do_restore = False

# Celery's fix-up for Django would put the current folder on the import path, and reconnect for every message.
app = Celery("memoryhub", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    beat_schedule={"tick": {"task": TICK, "schedule": TICK_SECONDS, "options": {"expires": 60}}},
    # The Job table remembers what has fired, so beat needs no file of its own.
    beat_scheduler="celery.beat:Scheduler",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_transport_options={
        "ack_emulation": False,
        "socket_connect_timeout": REDIS_SECONDS,
        "socket_timeout": REDIS_SECONDS,
    },
    # Left to itself, Celery accepts any certificate.
    broker_use_ssl=VERIFIED if (settings.REDIS_URL or "").startswith("rediss:") else False,
    task_default_queue=CLOCK_QUEUE,
    task_ignore_result=True,
    task_queues=[Queue(CLOCK_QUEUE), _broadcast],
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)


def publish(lane: Lane) -> None:
    # Kombu would take an exchange that this connection has not declared for a direct one.
    app.send_task(
        DRAIN, (lane.value,), queue=LANES_QUEUE, declare=[_broadcast.exchange], retry=False, ignore_result=True
    )


def check_broker() -> None:
    if not settings.REDIS_URL:
        raise Unavailable("Set MEMORYHUB_REDIS_URL to use Celery. Without it, `memoryhub serve` runs the jobs itself.")
    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=5) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        raise Unavailable(f"Cannot reach the Redis in MEMORYHUB_REDIS_URL: {error}") from error
