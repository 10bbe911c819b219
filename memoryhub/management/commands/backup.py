import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memoryhub.access import COMMAND_LINE
from memoryhub.actions.backups import create_backup, verify_backup
from memoryhub.actions.restoring import restore_backup
from memoryhub.archive import Manifest, open_archive
from memoryhub.errors import Outdated, Refusal
from memoryhub.management.base import HubCommand
from memoryhub.models import Backup
from memoryhub.queries.backups import backup_health


class Command(HubCommand):
    help = "Makes, verifies or restores a backup of every workspace."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="Back up, then verify.")
        verify = actions.add_parser("verify", help="Reload a backup into a scratch database and compare.")
        restore = actions.add_parser("restore", help="Verify a backup, then replace the live data with it.")
        for action in (verify, restore):
            action.add_argument("path", type=Path, help="The backup file.")
        for action in (create, verify):
            action.add_argument("--json", action="store_true", help="Print one JSON document.")
        restore.add_argument("--yes", action="store_true", help="Do not ask, even if newer data is lost.")

    def handle(self, *args: Any, **options: Any) -> None:
        match options["action"]:
            case "create":
                self.create(as_json=options["json"])
            case "verify":
                self.verify(options["path"], as_json=options["json"])
            case "restore":
                self.restore(options["path"], agreed=options["yes"])

    def create(self, *, as_json: bool) -> None:
        with self.failure_in_json(as_json):
            backup = create_backup(author=COMMAND_LINE, trigger=Backup.Trigger.MANUAL)
        self._show(backup.path, backup.reloaded_counts, as_json=as_json)
        if fuller := backup_health().fell_from:
            self.stderr.write(f"Warning: memories fell from {fuller.memory_count:,} in {fuller.file_name}; it is kept.")

    def verify(self, path: Path, *, as_json: bool) -> None:
        with self.failure_in_json(as_json):
            verification = verify_backup(path)
        self._show(path.absolute(), verification.counts, as_json=as_json)

    def restore(self, path: Path, *, agreed: bool) -> None:
        if not agreed and sys.stdin and sys.stdin.isatty():
            self.ask_to_restore(path)
            agreed = True
        try:
            restoration = restore_backup(author=COMMAND_LINE, path=path, overwrite_newer=agreed)
        except Outdated as refusal:
            raise Outdated(f"{refusal} Add --yes to overwrite them.") from refusal
        self.stdout.write(f"Restored {describe(restoration.manifest)}.")
        if restoration.safety_backup:
            self.stdout.write(f"The data that it replaced is in {restoration.safety_backup.path}")

    def ask_to_restore(self, path: Path) -> None:
        with open_archive(path) as archive:
            backup = describe(archive.manifest)
        self.stderr.write(f"Replace the data of every workspace with {backup}? [y/N] ", ending="")
        self.stderr.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refusal("Nothing was restored.")

    def _show(self, path: Path, counts: dict[str, int], *, as_json: bool) -> None:
        if as_json:
            self.print_json({"path": str(path), "verified": True, "counts": counts})
            return
        self.stdout.write(f"Verified {path}")
        for table, rows in counts.items():
            self.stdout.write(f"{rows:>11,}  {table.replace('_', ' ')}")

    @contextmanager
    def failure_in_json(self, as_json: bool) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            if as_json:
                self.print_json({"verified": False, "error": str(refusal)})
            raise


def describe(manifest: Manifest) -> str:
    memories = manifest.counts.get("memories", 0)
    noun = "memory" if memories == 1 else "memories"
    return f"the backup of {manifest.snapshot_at:%Y-%m-%d %H:%M:%S} UTC ({memories:,} {noun})"
