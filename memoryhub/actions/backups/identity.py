"""Whether a stored file is the one that the catalogue describes. Any sound backup verifies, under any name."""

from django.db import transaction
from django.utils.translation import gettext as _

from memoryhub.access import Author
from memoryhub.actions import audit
from memoryhub.actions.backups.failures import explained
from memoryhub.archive import BadBackup, checksum_of, open_archive
from memoryhub.errors import NotFound
from memoryhub.models import Backup
from memoryhub.vocabulary import Event

_DESCRIBING_THE_FILE = ("size", "checksum", "expected_counts", "reloaded_counts", "deleted_memories", "recalls")
_TIMES = ("verified_at", "erased_until")


def require_same_file(backup: Backup) -> None:
    with explained(_("Cannot read %(path)s") % {"path": backup.path}):
        if not backup.has_file:
            raise NotFound(_("The file is missing from the backup folder."))
        if checksum_of(backup.path) == backup.checksum:
            return
        # This names any damage. And the oldest entries have no checksum, so the manifest must speak for them.
        with open_archive(backup.path) as archive:
            found = (archive.manifest.snapshot_at, archive.manifest.counts)
    if backup.checksum or found != (backup.snapshot_at, backup.expected_counts):
        raise BadBackup(_("The file is not the one that was stored under this name."))


def announce_replacement(backup: Backup, new: Backup, *, author: Author) -> None:
    """Saved before the file is replaced, so that the catalogue knows the new one whenever a crash comes."""
    record = {name: getattr(new, name) for name in _DESCRIBING_THE_FILE}
    record |= {name: getattr(new, name).isoformat() for name in _TIMES}
    backup.replacement = {"record": record, "author": {"kind": author.kind, "name": author.name}}
    backup.save(update_fields=["replacement"])


def settle_replacements() -> None:
    """Brings the catalogue in step with whichever file is there. Needs a turn."""
    for backup in Backup.objects.filter(replacement__isnull=False):
        replacement = backup.replacement or {}
        try:
            has_landed = checksum_of(backup.path) == replacement["record"]["checksum"]
        except OSError:
            continue
        with transaction.atomic():
            entry = Backup.objects.filter(pk=backup.pk)
            entry.update(replacement=None)
            if has_landed:
                entry.update(**replacement["record"], rewrite_error="", check_error="")
                audit.record(Author(**replacement["author"]), Event.BACKUP_REWRITTEN, ids=[backup.id])
