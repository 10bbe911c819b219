"""Thins out old backups, unless their counts fall sharply: a wiped store verifies perfectly."""

import logging
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.backups.catalogue import current_plan
from memoryhub.backups.plan import locked_plan
from memoryhub.core import audit
from memoryhub.core.access import Author
from memoryhub.errors import Outdated
from memoryhub.models import AuditEntry, Backup
from memoryhub.models.backups import WATCHED
from memoryhub.vocabulary import Event

logger = logging.getLogger(__name__)

KEEP_FAILURES_FOR = timedelta(days=30)
# In a tiny store, half is nothing.
FEWEST_ROWS_LOST = 10
# Erasure blanks every other row, but it removes the turns of a conversation. That is no damage.
REMOVING_TURNS = (Event.CONVERSATION_ERASED, Event.MEMORY_ERASED, Event.USER_ERASED)


def remove_old_backups() -> None:
    """Call it only just after a backup was verified, and then sync the copies. Uncatalogued files are never touched."""
    plan, now = current_plan(), timezone.now()
    if plan.fall:
        return
    Backup.objects.filter(state=Backup.State.FAILED, created_at__lt=now - KEEP_FAILURES_FOR).delete()
    verified = Backup.objects.verified()
    kept = plan.keeping.kept([backup.candidate for backup in verified], now)
    for address in plan.copy_addresses:
        # While new copies fail, this is all that the place has.
        if last_copied := verified.filter(copies__place=address, copies__is_sound=True).first():
            kept.add(last_copied.id)
    for backup in verified.exclude(pk__in=kept):
        _remove_file_and_entry(backup)


def _remove_file_and_entry(backup: Backup) -> None:
    try:
        backup.path.unlink(missing_ok=True)
    except OSError as error:
        logger.warning("Cannot remove the old backup %s: %s.", backup.path, error.strerror)
    else:
        backup.delete()


def watch_counts(backup: Backup) -> None:
    """Compares with the peak, not with the backup before, so that a slow drain adds up. Call it in a transaction."""
    plan, counts = locked_plan(), backup.holdings
    earlier = Backup.objects.verified().exclude(pk=backup.pk)
    peak = plan.peak_counts or _highest(*(one.holdings for one in earlier))
    previous = earlier.first()
    if previous and AuditEntry.objects.filter(event__in=REMOVING_TURNS, created_at__gte=previous.created_at).exists():
        peak["turns"] = counts["turns"]
    peak = _highest(peak, counts)
    # An erasure that the snapshot caught halfway has more turns to remove, so the next backup sets their peak.
    plan.peak_counts = peak | {"turns": 0} if backup.clean_until < backup.taken_at else peak
    fall = {table: [peak[table], rows] for table, rows in counts.items() if _is_sharp(peak[table], rows)}
    # A store that fills up again may still have lost what it held.
    plan.fall = (plan.fall or {}) | fall or None
    plan.save(update_fields=["peak_counts", "fall"])


def accept_fall(*, author: Author, seen: UUID) -> None:
    """`seen` is the latest backup that the owner saw. Old backups go again after the next one."""
    with transaction.atomic():
        plan, latest = locked_plan(), Backup.objects.verified().first()
        if not plan.fall or latest is None or latest.id != seen:
            raise Outdated(_("The counts have changed since you looked. Look at them again."))
        plan.peak_counts, plan.fall = latest.holdings, None
        plan.save(update_fields=["peak_counts", "fall"])
        audit.record(author, Event.BACKUP_FALL_ACCEPTED, ids=[latest.id])


def _highest(*counts: dict[str, int]) -> dict[str, int]:
    return {table: max((one.get(table, 0) for one in counts), default=0) for table in WATCHED}


def _is_sharp(peak: int, rows: int) -> bool:
    return rows < peak / 2 and peak - rows >= FEWEST_ROWS_LOST
