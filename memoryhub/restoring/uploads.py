"""An uploaded backup waits in a private folder of its own, decrypted, from its preview until its restore."""

import shutil
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.backups.encryption import decrypted, is_encrypted
from memoryhub.backups.failures import explained
from memoryhub.backups.file import BackupReader
from memoryhub.backups.keys import adopt_key
from memoryhub.erasure.ledger import LEDGER_NAME, read_ledger
from memoryhub.errors import Invalid, Unavailable
from memoryhub.models import Restore
from memoryhub.models.restores import uploads_folder

KEEP_FOR = timedelta(hours=4)
KEY_NAME = "key.txt"


@dataclass(frozen=True)
class Upload:
    name: str
    file: BinaryIO
    key: str = ""
    ledger: BinaryIO | None = None


def store_upload(restore: Restore, upload: Upload) -> None:
    """A wrong key, a damaged file or a damaged ledger is refused here, while the form is still open."""
    folder = restore.path.parent
    try:
        with explained(_("Cannot store the upload")):
            uploads_folder().mkdir(mode=0o700, exist_ok=True)
            folder.mkdir(mode=0o700)
            if upload.key and is_encrypted(upload.file):
                (folder / KEY_NAME).write_text(upload.key, "utf-8")
            with decrypted(upload.file, key=upload.key) as plain:
                BackupReader(plain)
                _copy(plain, restore.path)
            if upload.ledger:
                _copy(upload.ledger, folder / LEDGER_NAME)
        _check_ledger(folder / LEDGER_NAME)
    except Exception:
        discard_upload(restore)
        raise


def adopt_key_of(restore: Restore) -> None:
    """The owner has kept it, so later copies can use it too."""
    key = restore.path.with_name(KEY_NAME)
    if key.is_file():
        adopt_key(key.read_text("utf-8"))


def discard_upload(restore: Restore) -> None:
    if restore.is_uploaded:
        shutil.rmtree(restore.path.parent, ignore_errors=True)


def discard_uploads() -> None:
    """After an erasure, since they may hold its words. One that is being restored goes when that ends."""
    _discard_all_but(Restore.objects.filter(state__in=(Restore.State.CONFIRMED, Restore.State.RESTORING)))


def discard_stale_uploads() -> None:
    since = timezone.now() - KEEP_FOR
    _discard_all_but(Restore.objects.filter(confirmed_at__gt=since), newer_than=since.timestamp())


def _discard_all_but(restores: QuerySet[Restore], *, newer_than: float = float("inf")) -> None:
    kept = {restore.path.parent for restore in restores}
    for folder in uploads_folder().glob("*"):
        if folder not in kept and folder.stat().st_mtime < newer_than:
            shutil.rmtree(folder, ignore_errors=True)


def _copy(file: BinaryIO, path: Path) -> None:
    file.seek(0)
    with path.open("xb") as copy:
        shutil.copyfileobj(file, copy)


def _check_ledger(path: Path) -> None:
    try:
        read_ledger(path)
    except Unavailable as damage:
        raise Invalid(_("That is not a ledger of erasures, or it is damaged. Try another copy of it.")) from damage
