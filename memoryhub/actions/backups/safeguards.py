"""Backups that are made just before a risky change."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.access import Author
from memoryhub.actions.backups.create import create_backup
from memoryhub.actions.locking import refuse_if_paused
from memoryhub.errors import Refusal, Unavailable
from memoryhub.models import Backup

# A bulk change can be undone anyway, and a reviewer makes many in a row.
RECENT_ENOUGH = timedelta(minutes=10)


def safeguard(*, author: Author, trigger: Backup.Trigger) -> Backup:
    """Call it outside any transaction: a snapshot sees only what is committed, and writers must not wait for it."""
    refuse_if_paused()
    if trigger == Backup.Trigger.BEFORE_BULK_CHANGE:
        recent = Backup.objects.good().filter(verified_at__gt=timezone.now() - RECENT_ENOUGH).first()
        if recent and recent.has_file:
            return recent
    try:
        return create_backup(author=author, trigger=trigger)
    except Refusal as refusal:
        message = _("Nothing was changed, because the backup that comes first failed. %(cause)s")
        raise Unavailable(message % {"cause": refusal}) from refusal
