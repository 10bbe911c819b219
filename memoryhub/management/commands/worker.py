from typing import Any

from memoryhub.management.base import HubCommand
from memoryhub.vocabulary import Lane
from memoryhub.worker.celery import app, check_broker


class Command(HubCommand):
    help = "Run a Celery worker. Needs MEMORYHUB_REDIS_URL."

    def handle(self, *args: Any, **options: Any) -> None:
        check_broker()
        self.stderr.write("The worker is starting.", style_func=str)
        # A thread for each lane, and one for the clock.
        pool = ["--pool=threads", f"--concurrency={len(Lane) + 1}"]
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(["--quiet", "worker", *pool, *alone])
