"""Thins out old backups, so that daily ones do not fill the disk."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from itertools import dropwhile

from django.utils import timezone

from memoryhub.models import Backup

logger = logging.getLogger(__name__)

KEEP_ALL_FOR = timedelta(days=7)
KEEP_FAILURES_FOR = timedelta(days=30)
# How many days, weeks and months keep their newest backup. Only those that have a backup count.
PERIODS_KEPT = {"%Y-%m-%d": 7, "%G-W%V": 4, "%Y-%m": 12}


def remove_old_backups() -> None:
    """Call it only just after a backup was verified. A file that is not in the catalogue is never touched."""
    now = timezone.now()
    verified = Backup.objects.filter(state=Backup.State.VERIFIED)
    stored = [backup for backup in verified if backup.has_file]
    kept = _newest_of_each_period(stored) | _from_before_a_fall(stored)
    surplus = [backup for backup in verified if backup not in kept and backup.created_at < now - KEEP_ALL_FOR]
    surplus += Backup.objects.filter(state=Backup.State.FAILED, created_at__lt=now - KEEP_FAILURES_FOR)
    for backup in surplus:
        try:
            backup.path.unlink(missing_ok=True)
        except OSError as error:
            logger.warning("Cannot remove the old backup %s: %s.", backup.path, error.strerror)
        else:
            backup.delete()


def _newest_of_each_period(newest_first: Sequence[Backup]) -> set[Backup]:
    kept: set[Backup] = set()
    for period, count in PERIODS_KEPT.items():
        newest: dict[str, Backup] = {}
        for backup in newest_first:
            newest.setdefault(backup.created_at.strftime(period), backup)
        kept.update(list(newest.values())[:count])
    return kept


def _from_before_a_fall(newest_first: Sequence[Backup]) -> set[Backup]:
    """They may be all that is left of a wiped store, however many backups of the wiped store follow."""
    return set(dropwhile(lambda backup: not newest_first[0].fell_sharply_from(backup), newest_first))
