import sys
from argparse import ArgumentParser, ArgumentTypeError
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.management import CommandError

from memoryhub.accounts.locked_out import find_locked_out
from memoryhub.accounts.workspaces import workspace_like
from memoryhub.backups.catalogue import backup_health
from memoryhub.backups.creating import create_backup
from memoryhub.backups.erased import backups_with_erased_content, uncatalogued_files
from memoryhub.backups.file_format import Manifest
from memoryhub.backups.key_choices import take_key_to_show
from memoryhub.backups.keys import adopt_key, key_file_text, parse_keys
from memoryhub.backups.rewriting import rewrite_backups
from memoryhub.backups.verifying import verify_backup
from memoryhub.core.access import COMMAND_LINE
from memoryhub.errors import Invalid, Refusal, Unavailable
from memoryhub.management.base import HubCommand
from memoryhub.management.restore_report import kept_lines, locked_out_lines, preview_lines, warning_lines
from memoryhub.models import Backup, Restore
from memoryhub.restoring.comparing import preview_restore
from memoryhub.restoring.installation import Restoration, restore_backup
from memoryhub.restoring.preview import EVERYTHING, Part, Preview
from memoryhub.restoring.source import NewerData


class Command(HubCommand):
    help = "Make, verify, restore or rewrite backups of every workspace."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="Back up, then verify.")
        verify = actions.add_parser("verify", help="Reload a backup into a scratch database and compare.")
        restore = actions.add_parser("restore", help="Verify a backup, then replace the live data with it.")
        actions.add_parser("rewrite", help="Rewrite the stored backups without what has been erased since.")
        for action in (verify, restore):
            action.add_argument("path", type=Path, help="The backup file.")
            action.add_argument(
                "--key-file", dest="key", type=_key_in, metavar="FILE", help="The file of its saved key."
            )
        for action in (create, verify, restore):
            action.add_argument("--json", action="store_true", help="Print one JSON document.")
        restore.add_argument("--yes", action="store_true", help="Do not ask, even if newer data is lost.")
        restore.add_argument("--dry-run", action="store_true", help="Only show what would be added, changed and lost.")
        part = restore.add_mutually_exclusive_group()
        part.add_argument("--workspace", type=_workspace, help="Restore only the workspace with this name or slug.")
        part.add_argument("--memory", type=UUID, metavar="ID", help="Restore only this memory.")

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except CommandError as error:
            if options.get("json"):
                self.print_json({"verified": False, "error": str(error)})
            raise

    def handle(self, *args: Any, **options: Any) -> None:
        key = options.get("key") or ""
        match options["action"]:
            case "create":
                self.create(as_json=options["json"])
            case "verify":
                self.verify(options["path"], key=key, as_json=options["json"])
            case "rewrite":
                self.rewrite()
            case "restore":
                part = Part(workspace=options["workspace"] or "", memory_id=options["memory"])
                if options["dry_run"]:
                    self.preview(options["path"], part, key=key, as_json=options["json"])
                elif options["json"]:
                    raise Invalid("A restore takes --json only together with --dry-run.")
                else:
                    self.restore(options["path"], part, key=key, agreed=options["yes"])

    def create(self, *, as_json: bool) -> None:
        backup = create_backup(author=COMMAND_LINE, trigger=Backup.Trigger.MANUAL)
        self._show(backup.path, backup.reloaded_counts, as_json=as_json)
        self.report_on_copies()
        health = backup_health()
        for table, (before, after) in (health.plan.fall or {}).items():
            kept = f"; {health.fell_from.file_name} is kept" if health.fell_from else ""
            self.stderr.write(f"Warning: {table.replace('_', ' ')} fell from {before:,} to {after:,}{kept}.")

    def report_on_copies(self) -> None:
        for cause in backup_health().copy_errors:
            self.stderr.write(f"Warning: a copy failed. {cause}")
        if notice := take_key_to_show(author=COMMAND_LINE):
            self.report(notice)

    def verify(self, path: Path, *, key: str, as_json: bool) -> None:
        verification = verify_backup(path, key=key)
        self._show(path.absolute(), verification.counts, as_json=as_json)

    def rewrite(self) -> None:
        count = len(backups_with_erased_content())
        rewrite_backups(author=COMMAND_LINE)
        if left := backups_with_erased_content():
            cause = f"{left[0].file_name}: {left[0].rewrite_error}"
            raise Unavailable(f"Backups that still hold erased content: {len(left)}. {cause}")
        self.stdout.write(f"Backups rewritten: {count}. None in the catalogue holds erased content.")
        for name in uncatalogued_files():
            self.stderr.write(f"Warning: {name} is not in the catalogue, so it was left as it is.")

    def preview(self, path: Path, part: Part, *, key: str, as_json: bool) -> None:
        preview = preview_restore(path=path, key=key, part=part, progress=self.show_stage)
        if as_json:
            self.print_json({"path": str(path.absolute()), "verified": True, **preview.model_dump(mode="json")})
        else:
            self.stdout.write("\n".join(preview_lines(preview)))

    def restore(self, path: Path, part: Part, *, key: str, agreed: bool) -> None:
        asks = not agreed and bool(sys.stdin and sys.stdin.isatty())
        if asks:
            self.ask_to_restore(preview_restore(path=path, key=key, part=part, progress=self.show_stage))
        try:
            restoration = restore_backup(
                author=COMMAND_LINE,
                path=path,
                key=key,
                part=part,
                overwrite_newer=agreed or asks,
                progress=self.show_stage,
                before_commit=partial(_keep_key, key, part),
            )
        except NewerData as refusal:
            raise NewerData(f"{refusal} Add --yes to overwrite them, or --dry-run to see them.") from refusal
        self.stdout.write(f"Restored {_describe(part, restoration.manifest)}.")
        if restoration.safety_backup:
            self.stdout.write(f"The data that it replaced is in {restoration.safety_backup.path}")
        if not asks:
            for line in kept_lines(restoration.kept):
                self.stdout.write(line)
            for line in warning_lines(restoration):
                self.stderr.write(line)
        if restoration.backup_error:
            self.stderr.write(f"Warning: the restored data has no backup yet. {restoration.backup_error}")
        if not part.memory_id:
            self.report_on_copies()
            self.list_locked_out(part)

    def list_locked_out(self, part: Part) -> None:
        workspace = workspace_like(part.workspace) if part.workspace else None
        locked_out = find_locked_out(workspace.slug if workspace else "")
        for line in locked_out_lines(locked_out):
            self.stdout.write(line)
        if locked_out.people:
            self.report_usual_address()

    def ask_to_restore(self, preview: Preview) -> None:
        self.report("\n".join(preview_lines(preview)))
        self.ask(f"Restore {_name_of(preview.part)}?")
        if changes := preview.changes_since():
            self.ask(f"The live data has moved on since. Further changes that would be undone: {changes:,}. Go on?")

    def ask(self, question: str) -> None:
        self.stderr.write(f"{question} [y/N] ", style_func=str, ending="")
        self.stderr.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refusal("Nothing was restored.")

    def show_stage(self, stage: Restore.Stage) -> None:
        self.report_stage(str(stage.label))

    def _show(self, path: Path, counts: dict[str, int], *, as_json: bool) -> None:
        if as_json:
            self.print_json({"path": str(path), "verified": True, "counts": counts})
            return
        self.stdout.write(f"Verified {path}")
        for table, rows in counts.items():
            self.stdout.write(f"{rows:>11,}  {table.replace('_', ' ')}")


def _describe(part: Part, manifest: Manifest) -> str:
    backup = f"the backup of {manifest.snapshot_at:%Y-%m-%d %H:%M:%S} UTC"
    if part != EVERYTHING:
        return f"{_name_of(part)} from {backup}"
    memories = manifest.counts.get("memories", 0)
    return f"{backup} ({memories:,} {'memory' if memories == 1 else 'memories'})"


def _name_of(part: Part) -> str:
    if part.memory_id:
        return f"memory {part.memory_id}"
    return f"the workspace {part.workspace}" if part.workspace else "every workspace"


def _keep_key(key: str, part: Part, _restoration: Restoration) -> None:
    """The owner has kept it, so later copies can use it too."""
    if key and part == EVERYTHING:
        adopt_key(key)


def _key_in(path: str) -> str:
    try:
        return key_file_text(*parse_keys(Path(path).read_text("utf-8", errors="replace")))
    except OSError as error:
        raise ArgumentTypeError(f"cannot read the file: {error.strerror}") from error
    except Invalid as refusal:
        raise ArgumentTypeError(str(refusal)) from refusal


def _workspace(name: str) -> str:
    """A script whose variable is empty must not restore everything."""
    if not name.strip():
        raise ArgumentTypeError("name a workspace")
    return name
