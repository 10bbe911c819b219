"""The backups at a glance. They hold every workspace, so only the owner sees more than their state."""

from dataclasses import dataclass
from typing import NamedTuple

from memoryhub.models import Backup, User
from memoryhub.queries.backup_alarms import Alarm, backup_alarms
from memoryhub.web.overview.charts import BAR_SHARE, BOX, rectangle

MOST_SHOWN = 20
FAILED_HEIGHT = BOX / 3


class Attempt(NamedTuple):
    backup: Backup
    is_good: bool
    path: str


@dataclass(frozen=True)
class Safety:
    alarms: list[Alarm]
    last_good: Backup | None
    attempts: list[Attempt]
    """Oldest first."""


def safety_for(user: User) -> Safety:
    finished = Backup.objects.exclude(state=Backup.State.RUNNING)
    latest = list(finished[:MOST_SHOWN]) if user.is_superuser else []
    attempts = [_attempt(backup, place) for place, backup in enumerate(reversed(latest))]
    return Safety(backup_alarms(user), Backup.objects.good().first(), attempts)


def _attempt(backup: Backup, place: int) -> Attempt:
    """A bad one is also shorter, for those who cannot tell the colours apart."""
    is_good, step = backup.is_good, BOX / MOST_SHOWN
    height = BOX if is_good else FAILED_HEIGHT
    return Attempt(backup, is_good, rectangle(place * step, BOX - height, step * BAR_SHARE, height))
