"""What is wrong with the backups. Every page asks, so that no worker has to be alive for it to show."""

from django.db.models import Exists, Q, Subquery, TextChoices
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from memoryhub.backups.catalogue import backups_of_the_live_data, current_plan, is_overdue, restored_at
from memoryhub.backups.keys import has_saved_key, is_key_from_settings
from memoryhub.backups.progress import lock_is_held
from memoryhub.models import Backup, BackupCopy, BackupPlan, User, Workspace


class Alarm(TextChoices):
    FAILED = "failed", _("The last backup failed.")
    OVERDUE = "overdue", _("A backup is overdue.")
    FALL = "fall", _("The backups show a sharp fall in what is stored.")
    DRILL = "drill", _("A stored backup failed its check.")
    COPY = "copy", _("A second copy failed.")
    REWRITE = "rewrite", _("A backup still holds erased content.")


class Reminder(TextChoices):
    """What only the owner can settle. Nothing has failed, so it is no alarm."""

    NO_COPY = "no_copy", _("The backups have no second copy, so they would be lost with this machine.")
    KEY = "key", _("The second copies are encrypted with a key that nobody has saved yet.")
    UNDECIDED = "undecided", _("The second copies are not encrypted. Choose whether they should be.")


def backup_alarms(user: User) -> list[Alarm]:
    """In one query. It hangs on the user's row, the only one that is sure to be there."""
    plan, running = BackupPlan.objects.all(), Backup.objects.filter(state=Backup.State.RUNNING)
    facts = User.objects.values(
        last_state=Subquery(Backup.objects.exclude(state=Backup.State.RUNNING).values("state")[:1]),
        is_running=Exists(running),
        since=Coalesce(
            Subquery(backups_of_the_live_data().values(at=Coalesce("snapshot_at", "created_at"))[:1]),
            restored_at(),
            Subquery(Workspace.objects.order_by("created_at").values("created_at")[:1]),
        ),
        every_hours=Coalesce(Subquery(plan.values("every_hours")), BackupPlan().every_hours),
        excused_until=Subquery(plan.values("excused_until")),
        fell=Exists(plan.filter(fall__isnull=False)),
        drill_failed=Exists(Backup.objects.filter(check_dismissed=False).exclude(check_error="")),
        rewrite_failed=Exists(Backup.objects.exclude(rewrite_error="")),
        copy_folder=Subquery(plan.values("copy_folder")),
        copy_errors=Subquery(plan.values("copy_errors")),
    ).get(pk=user.pk)
    # It may have ended well between the query and the look at the lock.
    was_killed = facts["is_running"] and not lock_is_held() and running.exists()
    raised = {
        Alarm.FAILED: was_killed or facts["last_state"] == Backup.State.FAILED,
        Alarm.OVERDUE: is_overdue(
            facts["since"], every_hours=facts["every_hours"], excused_until=facts["excused_until"]
        ),
        Alarm.FALL: facts["fell"],
        Alarm.DRILL: facts["drill_failed"],
        Alarm.COPY: BackupPlan(copy_folder=facts["copy_folder"], copy_errors=facts["copy_errors"] or {}).copy_failures,
        Alarm.REWRITE: facts["rewrite_failed"],
    }
    return [alarm for alarm, is_raised in raised.items() if is_raised]


def backup_reminder() -> Reminder | None:
    plan = current_plan()
    if not plan.copy_addresses:
        # An installation that is still empty has nothing to lose.
        is_worth_copying = Q(expected_counts__memories__gt=0) | Q(expected_counts__conversations__gt=0)
        return Reminder.NO_COPY if Backup.objects.good().filter(is_worth_copying).exists() else None
    if plan.encryption == BackupPlan.Encryption.UNDECIDED and not is_key_from_settings():
        return Reminder.UNDECIDED
    if not has_saved_key() and BackupCopy.objects.exclude(public_key="").exists():
        return Reminder.KEY
    return None
