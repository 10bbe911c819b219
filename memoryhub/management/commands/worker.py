from typing import Any

from memoryhub.actions.jobs import enqueue
from memoryhub.management.base import HubCommand
from memoryhub.vocabulary import JobKind, Lane
from memoryhub.worker.celery import app, check_broker


class Command(HubCommand):
    help = "Run a Celery worker. Needs MEMORYHUB_REDIS_URL."

    def handle(self, *args: Any, **options: Any) -> None:
        check_broker()
        # The settings may name another model than last time.
        enqueue(JobKind.MODELS)
        self.report("The worker is starting.")
        # A thread for each lane, and one for the clock.
        pool = ["--pool=threads", f"--concurrency={len(Lane) + 1}"]
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(["--quiet", "worker", *pool, *alone])
