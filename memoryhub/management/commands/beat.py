from typing import Any

from memoryhub.core.broker import app, check_broker
from memoryhub.core.heartbeats import Service, beating
from memoryhub.management.base import ServiceCommand


class Command(ServiceCommand):
    help = "Run Celery's clock, which fires the schedules. Needs MEMORYHUB_REDIS_URL."

    def handle(self, *args: Any, **options: Any) -> None:
        check_broker()
        self.report("The clock is starting.")
        with beating(Service.BEAT):
            app.start(["--quiet", "beat"])
