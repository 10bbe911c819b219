import logging
import signal
import sys
from typing import Any, NoReturn

from memoryhub.management.base import HubCommand

logger = logging.getLogger(__name__)


class ServiceCommand(HubCommand):
    """Runs until it is told to stop, which is no failure, even while it is still starting."""

    def run_from_argv(self, argv: list[str]) -> None:
        signal.signal(signal.SIGTERM, _unwind)
        super().run_from_argv(argv)

    def report(self, progress: str) -> None:
        """Its stderr is a log."""
        logger.info("%s", progress)


def _unwind(*_details: Any) -> NoReturn:
    # A second signal must not cut the cleaning up short.
    signal.signal(signal.SIGTERM, lambda *_details: None)
    sys.exit(0)
