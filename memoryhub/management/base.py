import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.core.management.commands.migrate import Command as DjangoMigrate
from django.core.serializers.json import DjangoJSONEncoder
from django.db import DatabaseError, connection
from filelock import FileLock

from memoryhub.actions.backups.migrating import back_up_before_migration, catalogue_waiting_backups
from memoryhub.actions.erasing import replay_erasures
from memoryhub.actions.locking import refuse_if_moved
from memoryhub.errors import Refusal, Unavailable
from memoryhub.logs import log_what_python_prints
from memoryhub.queries.schema import Schema, schema_state

MIGRATION_LOCK = 0x6D68_0001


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

    def report_download(self, name: str, share: float) -> None:
        self.report(f"Fetching {name}: {share:.0%}")

    def print_json(self, document: object) -> None:
        self.stdout.write(json.dumps(document, cls=DjangoJSONEncoder))


def migrate() -> None:
    """Brings the database up to date, after a backup if it holds data."""
    with migration_turn():
        if has_pending_migrations():
            back_up_before_migration()
            call_command(DjangoMigrate(), verbosity=0, interactive=False, skip_checks=True)
        catalogue_waiting_backups()


@contextmanager
def migration_turn() -> Iterator[None]:
    """Processes that start together take turns."""
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if connection.vendor != "postgresql" or not has_pending_migrations():
            yield
            return
        # For processes on other machines. Closing the connection releases it.
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            connection.close()


def has_pending_migrations() -> bool:
    state = schema_state()
    if state == Schema.NEWER:
        raise Unavailable("The database was written by a newer memoryhub. Upgrade this installation.")
    return state == Schema.OLDER


def _database_name() -> str:
    if connection.vendor == "sqlite":
        return f"the database {connection.settings_dict['NAME']}"
    return "the database in MEMORYHUB_DATABASE_URL"


def _first_line(error: Exception) -> str:
    return next(iter(str(error).splitlines()), type(error).__name__)
