"""A wiped store verifies perfectly, so only its counts give it away. A sharp fall stops the clean-up."""

from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from memoryhub.access import Author
from memoryhub.actions import audit
from memoryhub.actions.backups.plan import locked_plan
from memoryhub.errors import Outdated
from memoryhub.models import AuditEntry, Backup
from memoryhub.models.backups import WATCHED
from memoryhub.vocabulary import Event

# In a tiny store, half is nothing.
FEWEST_ROWS_LOST = 10
# Erasure blanks every other row, but it removes the turns of a conversation. That is no damage.
REMOVING_TURNS = (Event.CONVERSATION_ERASED, Event.MEMORY_ERASED, Event.USER_ERASED)


def watch_counts(backup: Backup) -> None:
    """Compares with the peak, not with the backup before, so that a slow drain adds up. Call it in a transaction."""
    plan, counts = locked_plan(), backup.holdings
    earlier = Backup.objects.verified().exclude(pk=backup.pk)
    peak = plan.peak_counts or _highest(*(one.holdings for one in earlier))
    previous = earlier.first()
    if previous and AuditEntry.objects.filter(event__in=REMOVING_TURNS, created_at__gte=previous.created_at).exists():
        peak["turns"] = counts["turns"]
    plan.peak_counts = peak = _highest(peak, counts)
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
