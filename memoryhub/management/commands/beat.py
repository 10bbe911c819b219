from typing import Any

from memoryhub.management.base import HubCommand
from memoryhub.worker.celery import app, check_broker


class Command(HubCommand):
    help = "Run Celery's clock, which fires the schedules. Needs MEMORYHUB_REDIS_URL."

    def handle(self, *args: Any, **options: Any) -> None:
        check_broker()
        self.report("The clock is starting.")
        app.start(["--quiet", "beat"])
