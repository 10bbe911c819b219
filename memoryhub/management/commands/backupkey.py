import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone
from pyrage import x25519


# Not a HubCommand: the key must be there before the backup that precedes a migration.
class Command(BaseCommand):
    help = "Make a key for encrypting backups, in a new file such as age-keygen writes."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="Where to write it. An existing file is never replaced.")

    def handle(self, *args: Any, **options: Any) -> None:
        path, key = options["path"].expanduser().absolute(), x25519.Identity.generate()
        try:
            path.touch(mode=0o600, exist_ok=False)
            with path.open("w") as file:
                file.write(f"# created: {timezone.now():%Y-%m-%dT%H:%M:%SZ}\n# public key: {key.to_public()}\n{key}\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise CommandError(f"Cannot write a key to {path}: {error.strerror}.") from error
        self.stdout.write(f"Set MEMORYHUB_BACKUP_KEY_FILE to {path}")
        self.stdout.write("Keep a copy of it elsewhere: without it, no encrypted backup can be restored.")
