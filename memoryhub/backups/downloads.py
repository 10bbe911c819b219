"""Backups and the ledger as the owner takes them away. The audit log keeps what an erasure must later know of them."""

from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO
from uuid import UUID

from django.utils.translation import gettext as _

from memoryhub.backups.catalogue import current_plan, get_backup, require_same_file
from memoryhub.backups.encryption import encrypting, nameless_file
from memoryhub.backups.erased import files_with_erased_content
from memoryhub.backups.failures import explained
from memoryhub.backups.file import write_with_ledger
from memoryhub.backups.keys import has_saved_key, is_key_from_settings
from memoryhub.core import audit
from memoryhub.core.access import Author
from memoryhub.core.stored_errors import translated
from memoryhub.erasure.ledger import LEDGER_NAME, known_entries, write_ledger
from memoryhub.errors import Outdated
from memoryhub.models import Backup, BackupPlan
from memoryhub.models.backups import ENCRYPTED_SUFFIX
from memoryhub.vocabulary import Event


class KeyNotSaved(Outdated):
    """The owner must first save the key, or decline encryption."""


@dataclass(frozen=True)
class Download:
    name: str
    # It has no name on the disk, and goes when it is closed.
    file: BinaryIO


def download_backup(backup_id: UUID, *, author: Author) -> Download:
    """One file, with today's ledger inside."""
    backup = get_backup(backup_id)
    require_same_file(backup)
    _refuse_erased_content(backup)
    is_encrypted = _is_to_be_encrypted()
    name = backup.file_name.removesuffix(ENCRYPTED_SUFFIX) + (ENCRYPTED_SUFFIX if is_encrypted else "")
    with explained(_("Cannot prepare the download")), ExitStack() as on_failure:
        file = on_failure.enter_context(nameless_file())
        with encrypting(file) if is_encrypted else nullcontext(file) as plain:
            write_with_ledger(backup.path, plain, _ledger())
        file.seek(0)
        audit.record(author, Event.BACKUP_DOWNLOADED, ids=[*_ids(name, backup.taken_at, backup.clean_until), backup.id])
        on_failure.pop_all()
    return Download(name, file)


def download_ledger(*, author: Author) -> bytes:
    with explained(_("Cannot prepare the download")):
        ledger = _ledger()
    audit.record(author, Event.LEDGER_DOWNLOADED)
    return ledger


def record_upload(name: str, *, snapshot_at: datetime, author: Author) -> None:
    """No download holds its own audit entry, so this is how a new machine knows that the file is about."""
    audit.record(author, Event.BACKUP_UPLOADED, ids=_ids(name, snapshot_at, snapshot_at))


def _ids(name: str, snapshot_at: datetime, clean_until: datetime) -> list[object]:
    """As `erased.out_of_reach` reads them."""
    return [name, snapshot_at.isoformat(), clean_until.isoformat()]


def _refuse_erased_content(backup: Backup) -> None:
    if not files_with_erased_content().filter(pk=backup.pk).exists():
        return
    if backup.rewrite_error:
        message = _("This backup still holds erased content, because it could not be rewritten. %(cause)s")
        raise Outdated(message % {"cause": translated(backup.rewrite_error)})
    raise Outdated(_("This backup still holds erased content. Download it once it has been rewritten."))


def _is_to_be_encrypted() -> bool:
    encryption = current_plan().encryption
    if is_key_from_settings() or (encryption == BackupPlan.Encryption.ON and has_saved_key()):
        return True
    if encryption == BackupPlan.Encryption.OFF:
        return False
    raise KeyNotSaved(_("Save the backup key first, or decline encryption."))


def _ledger() -> bytes:
    with TemporaryDirectory() as folder:
        write_ledger(path := Path(folder, LEDGER_NAME), known_entries())
        return path.read_bytes()
