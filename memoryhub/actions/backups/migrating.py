"""The backup before a migration. The catalogue is at another schema then, so its entry waits in a file."""

from contextlib import suppress
from xml.sax import SAXException

from django.conf import settings
from django.core import serializers
from django.core.serializers.base import DeserializationError
from django.db import connection, transaction
from django.utils.translation import gettext as _

from memoryhub.access import COMMAND_LINE
from memoryhub.actions.backups.create import enter_in_catalogue
from memoryhub.actions.backups.files import new_backup, store_snapshot
from memoryhub.actions.backups.locking import bare_turn
from memoryhub.actions.ledger import copy_ledger_beside_backups
from memoryhub.errors import Refusal, Unavailable
from memoryhub.models import Backup, Workspace

# XML, because Django's JSON drops microseconds.
_FORMAT = "xml"
_WAITING = "backup-entry-{}.xml"


def back_up_before_migration() -> Backup | None:
    """None if the database holds nothing to lose. Verifying the file also rehearses the migration on its data."""
    if Workspace._meta.db_table not in connection.introspection.table_names() or not Workspace.objects.exists():
        return None
    backup = new_backup(author=COMMAND_LINE, trigger=Backup.Trigger.BEFORE_MIGRATION)
    try:
        with bare_turn():
            store_snapshot(backup)
    except Refusal as refusal:
        message = _(
            "The database was not migrated, because the backup that comes first failed. %(cause)s "
            "To go ahead without one, run: memoryhub migrate --no-backup"
        )
        raise Unavailable(message % {"cause": refusal}) from refusal
    (settings.DATA_DIR / _WAITING.format(backup.id)).write_text(serializers.serialize(_FORMAT, [backup]), "utf-8")
    copy_ledger_beside_backups()
    return backup


def catalogue_waiting_backups() -> None:
    """Call it once the database is up to date. It also finds the backups of migrations that failed or were killed."""
    for path in sorted(settings.DATA_DIR.glob(_WAITING.format("*"))):
        # An entry that a crash cut short leaves its file uncatalogued, and so untouched.
        with suppress(DeserializationError, SAXException), transaction.atomic():
            for entry in serializers.deserialize(_FORMAT, path.read_text("utf-8"), ignorenonexistent=True):
                if isinstance(entry.object, Backup) and not Backup.objects.filter(pk=entry.object.pk).exists():
                    enter_in_catalogue(entry.object, author=COMMAND_LINE)
        path.unlink()
