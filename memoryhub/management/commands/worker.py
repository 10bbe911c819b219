import threading
from typing import Any

from celery import signals

from memoryhub.core.broker import app, check_broker
from memoryhub.core.heartbeats import Service, beating
from memoryhub.core.jobs import enqueue
from memoryhub.management.base import ServiceCommand
from memoryhub.vocabulary import JobKind, Lane
from memoryhub.worker.celery import Worker
from memoryhub.worker.runner import STOP_SECONDS, abandon_jobs


class Command(ServiceCommand):
    help = "Run a Celery worker. Needs MEMORYHUB_REDIS_URL."

    def handle(self, *args: Any, **options: Any) -> None:
        check_broker()
        # The settings may name another model than last time.
        enqueue(JobKind.MODELS)
        self.report("The worker is starting.")
        signals.worker_shutting_down.connect(_limit_the_wait)
        with beating(Service.WORKER):
            worker = Worker(
                app,
                # A thread for each lane, and one for the clock.
                concurrency=len(Lane) + 1,
                loglevel="WARNING",
                pool_cls="threads",
                quiet=True,
                without_gossip=True,
                without_heartbeat=True,
                without_mingle=True,
            )
            worker.start()


def _limit_the_wait(**_details: Any) -> None:
    """Celery would wait for a job, or for a silent Redis, however long it takes."""
    timer = threading.Timer(STOP_SECONDS, abandon_jobs)
    timer.daemon = True
    timer.start()
