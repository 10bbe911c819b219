import io
import json
import logging
import signal
import sys
from typing import Any, NoReturn

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.core.serializers.json import DjangoJSONEncoder
from django.db import DatabaseError, connection
from django.urls import reverse

from memoryhub.core.locks import refuse_if_moved
from memoryhub.core.logs import log_what_python_prints
from memoryhub.erasure.replay import replay_erasures
from memoryhub.errors import Refusal
from memoryhub.management.migrating import migrate

logger = logging.getLogger(__name__)

USUAL_ADDRESS = "http://127.0.0.1:8000"


class HubCommand(BaseCommand):
    """Works on an empty data folder, and fails with one line that names the cause."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color"
    }  # fmt: skip

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        # The parser then raises for a bad argument, instead of printing its whole usage.
        self._called_from_command_line = False
        return super().create_parser(prog_name, subcommand, **kwargs)

    def run_from_argv(self, argv: list[str]) -> None:
        log_what_python_prints()
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A terminal or a pipe may have an encoding that lacks a memory's characters.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            super().run_from_argv(argv)
        except CommandError as error:
            sys.exit(f"{error}. See: memoryhub {argv[1]} --help")
        except KeyboardInterrupt:
            sys.exit(130)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            refuse_if_moved()
            migrate()
            replay_erasures()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from refusal
        except DatabaseError as error:
            raise CommandError(f"Cannot use {_database_name()}: {_first_line(error)}") from error
        except OSError as error:
            raise CommandError(f"{error.filename or 'Failed'}: {error.strerror or _first_line(error)}") from error

    def report(self, progress: str) -> None:
        self.stderr.write(progress, style_func=str)

    def report_stage(self, stage: str) -> None:
        # Away from a terminal, stderr is for the one line that names a failure.
        if self.stderr.isatty():
            self.report(f"{stage}…")

    def report_download(self, name: str, share: float) -> None:
        self.report(f"Fetching {name}: {share:.0%}")

    def report_usual_address(self) -> None:
        if not settings.PUBLIC_URL:
            self.report(f"MEMORYHUB_URL is not set. If the server is not at {USUAL_ADDRESS}, change the link to match.")

    def print_json(self, document: object) -> None:
        self.stdout.write(json.dumps(document, cls=DjangoJSONEncoder))


class ServiceCommand(HubCommand):
    """Runs until it is told to stop, which is no failure, even while it is still starting."""

    def run_from_argv(self, argv: list[str]) -> None:
        signal.signal(signal.SIGTERM, _unwind)
        super().run_from_argv(argv)

    def report(self, progress: str) -> None:
        """Its stderr is a log."""
        logger.info("%s", progress)


def reset_link(key: str) -> str:
    return (settings.PUBLIC_URL or USUAL_ADDRESS) + reverse("reset_password", args=[key])


def _database_name() -> str:
    if connection.vendor == "sqlite":
        return f"the database {connection.settings_dict['NAME']}"
    return "the database in MEMORYHUB_DATABASE_URL"


def _first_line(error: Exception) -> str:
    return next(iter(str(error).splitlines()), type(error).__name__)


def _unwind(*_details: Any) -> NoReturn:
    # A second signal must not cut the cleaning up short.
    signal.signal(signal.SIGTERM, lambda *_details: None)
    sys.exit(0)
