# ruff: noqa: N999 (Django names a command after its module)
import gc
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.management import CommandParser
from django.db import transaction

from memoryhub.access import COMMAND_LINE, Actor, operator_of
from memoryhub.actions import accounts
from memoryhub.actions.importing.direct import begin_import, import_now, undo_now
from memoryhub.actions.importing.reporting import new_report
from memoryhub.actions.importing.requests import undo_import
from memoryhub.actions.importing.running import foresee
from memoryhub.actions.importing.survey import Survey
from memoryhub.drafts.base import parse
from memoryhub.drafts.importing import ImportOptions
from memoryhub.errors import Invalid, NotFound
from memoryhub.formats.importing import FORMATS, DateOrder
from memoryhub.management.base import HubCommand
from memoryhub.management.imports import document_of, lines_about
from memoryhub.queries.imports import Omission, can_be_undone, imports_of, report_of

PROGRESS_SECONDS = 1.0
OBJECTS_PER_COLLECTION = 100_000


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """A chunk's rows outlive many of the usual collections, which took a tenth of an import's time."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Command(HubCommand):
    help = "Import a file, a folder or a zip archive into a workspace, or undo an import."

    _reported_at = 0.0

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("path", nargs="?", type=Path, metavar="FILE_OR_FOLDER")
        what.add_argument("--undo", metavar="ID", help="take back the import with this id, or the `last`")
        parser.add_argument("--workspace", required=True, help="made if it is missing")
        parser.add_argument("--format", choices=list(FORMATS), help="detected by default")
        parser.add_argument("--date-order", choices=[order.value for order in DateOrder], help="how to read 03/04/26")
        parser.add_argument("--encoding", help="such as gb18030; detected by default")
        parser.add_argument("--user", dest="user_id", help="for the records that have none")
        parser.add_argument("--agent", dest="agent_id", help="for the records that have none")
        parser.add_argument("--dry-run", action="store_true", help="show what would happen, and change nothing")
        parser.add_argument("--json", action="store_true")

    @_collecting_rarely()
    def handle(self, *args: Any, path: Path | None, workspace: str, dry_run: bool, json: bool, **given: Any) -> None:
        options = {name: given[name] for name in ImportOptions.model_fields}
        if path is not None:
            self._import(path, parse(ImportOptions, options), workspace, dry_run=dry_run, json=json)
        elif dry_run or any(options.values()):
            raise Invalid("--undo takes only --workspace and --json.")
        else:
            self._undo(given["undo"], _visitor_of(workspace), json=json)

    def _import(self, path: Path, options: ImportOptions, workspace: str, *, dry_run: bool, json: bool) -> None:
        if not path.exists():
            raise NotFound(f"{path}: No such file or folder.")
        actor = _visitor_of(workspace)
        survey = Survey(path, options)
        omissions: list[Omission] = []
        self._reported_at = time.monotonic()
        if dry_run:
            import_id, report = None, new_report(survey)
            for found in foresee(survey, report, actor=actor):
                omissions += found
                self._report_progress("Read", report.changes + report.omitted, survey.total)
        else:
            run = begin_import(survey, actor=operator_of(accounts.ensure_workspace(workspace, author=COMMAND_LINE)))
            for found in import_now(run, survey):
                omissions += found
                self._report_progress("Read", run.position, run.total)
            import_id, report = run.id, report_of(run)
        if json:
            self.print_json(document_of(report, omissions, import_id))
        else:
            self._print(lines_about(report, omissions, import_id, workspace=actor.workspace.slug))

    def _undo(self, which: str, actor: Actor, *, json: bool) -> None:
        run = undo_import(_id_of(which, actor), actor=actor)
        self._reported_at = time.monotonic()
        for _step in undo_now(run):
            self._report_progress("Undone", run.position, run.total)
        undone = run.position - run.kept
        if json:
            self.print_json({"id": run.id, "undone": undone, "kept": run.kept})
        else:
            self.stdout.write(f"Undone: {undone:,}. Kept, since they have changed or are relied on: {run.kept:,}.")

    def _report_progress(self, verb: str, done: int, total: int) -> None:
        if time.monotonic() - self._reported_at >= PROGRESS_SECONDS:
            self._reported_at = time.monotonic()
            self.report(f"{verb} {done:,} of {total:,} records.")

    def _print(self, lines: Iterable[str]) -> None:
        for line in lines:
            # A file must not be able to send commands to the terminal.
            self.stdout.write("".join(character if character.isprintable() else " " for character in line))


def _visitor_of(workspace: str) -> Actor:
    """An actor in the workspace, which is not made if it is missing."""
    with transaction.atomic():
        actor = operator_of(accounts.ensure_workspace(workspace, author=COMMAND_LINE))
        transaction.set_rollback(True)
    return actor


def _id_of(which: str, actor: Actor) -> UUID:
    if which == "last":
        if run := next(filter(can_be_undone, imports_of(actor)), None):
            return run.id
        raise NotFound(f"There is no import to undo in {actor.workspace}.")
    try:
        return UUID(which)
    except ValueError:
        raise Invalid("--undo takes the id that the import printed, or “last”.") from None
