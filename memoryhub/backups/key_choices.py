"""The owner's say on encryption: saving the key, replacing it, or doing without."""

from django.db import transaction

from memoryhub.backups.copying import request_copies
from memoryhub.backups.keys import has_saved_key, key_file_text, key_to_save, make_new_key, mark_saved, public_key_of
from memoryhub.backups.plan import locked_plan
from memoryhub.core import audit
from memoryhub.core.access import Author
from memoryhub.models import BackupCopy, BackupPlan
from memoryhub.vocabulary import Event


def accept_key(public_key: str, *, author: Author) -> None:
    """The owner has saved this key. Downloads are encrypted with it, and the copies are made again if they are not."""
    with transaction.atomic():
        _choose(BackupPlan.Encryption.ON)
        audit.record(author, Event.BACKUP_KEY_SAVED)
        mark_saved(public_key)


def decline_encryption(*, author: Author) -> None:
    with transaction.atomic():
        _choose(BackupPlan.Encryption.OFF)
        audit.record(author, Event.BACKUP_ENCRYPTION_DECLINED)


def replace_key(*, author: Author) -> None:
    """The old key goes on encrypting until the new one is accepted."""
    make_new_key()
    audit.record(author, Event.BACKUP_KEY_REPLACED)


def take_key_to_show(*, author: Author) -> str | None:
    """For a terminal: a notice with the key, if copies depend on one that nobody has. It then counts as saved."""
    if has_saved_key() or not BackupCopy.objects.exclude(public_key="").exists() or not (key := key_to_save()):
        return None
    audit.record(author, Event.BACKUP_KEY_SAVED)
    mark_saved(public_key_of(key))
    return (
        "The second copies are encrypted with this key, which is shown only once. Save it away from this machine: "
        f"without it, they cannot be restored elsewhere.\n{key_file_text(key)}"
    )


def _choose(encryption: BackupPlan.Encryption) -> None:
    plan = locked_plan()
    plan.encryption = encryption
    plan.save(update_fields=["encryption"])
    request_copies()
