import datetime
from pathlib import Path
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.models.base import Attributed, Record
from memoryhub.schemas.backup_plan import Candidate, Keeping, Period, Timetable

SCHEDULED_SAFE_FOR = datetime.timedelta(days=1)
OTHERS_SAFE_FOR = datetime.timedelta(days=7)
WATCHED = ("memories", "versions", "conversations", "turns")
ENCRYPTED_SUFFIX = ".age"


class TableCount(NamedTuple):
    name: str
    expected: int
    reloaded: int | None


class BackupQuerySet(models.QuerySet["Backup"]):
    def verified(self) -> Self:
        return self.filter(state=Backup.State.VERIFIED)

    def good(self) -> Self:
        return self.verified().filter(check_error="")


class Backup(Attributed):
    """One attempt to back up, and what its verification found. Only a verified one leaves a file."""

    class Trigger(models.TextChoices):
        SCHEDULED = "scheduled", _("Scheduled")
        MANUAL = "manual", _("Manual")
        BEFORE_RESTORE = "before_restore", _("Before a restore")
        AFTER_RESTORE = "after_restore", _("After a restore")
        BEFORE_IMPORT = "before_import", _("Before an import")
        BEFORE_MIGRATION = "before_migration", _("Before a migration")
        BEFORE_ROLLBACK = "before_rollback", _("Before a rollback")
        BEFORE_BULK_CHANGE = "before_bulk_change", _("Before a bulk change")

    class State(models.TextChoices):
        RUNNING = "running", _("Running")
        VERIFIED = "verified", _("Verified")
        FAILED = "failed", _("Failed")

    file_name = models.CharField(max_length=limits.LABEL)
    size = models.PositiveBigIntegerField(default=0, help_text="In bytes.")
    checksum = models.CharField(max_length=64, blank=True, help_text="The SHA-256 of the file as it is stored.")
    trigger = models.CharField(max_length=24, choices=Trigger)
    state = models.CharField(max_length=16, choices=State, default=State.RUNNING)
    error = models.TextField(blank=True)
    snapshot_at = models.DateTimeField(null=True, blank=True)
    verified_at = models.DateTimeField(null=True, blank=True)
    erased_until = models.DateTimeField(null=True, blank=True, help_text="The file reflects every erasure until then.")
    expected_counts = models.JSONField(default=dict, blank=True, help_text="Rows per table in the snapshot.")
    reloaded_counts = models.JSONField(default=dict, blank=True, help_text="Rows per table in the scratch database.")
    deleted_memories = models.PositiveBigIntegerField(default=0, help_text="How many of its memories are deleted ones.")
    recalls = models.PositiveSmallIntegerField(default=0, help_text="How many sample recalls were answered.")

    checked_at = models.DateTimeField(null=True, blank=True, help_text="When it was last verified again.")
    check_error = models.TextField(blank=True, help_text="Why that failed, if it did.")
    check_dismissed = models.BooleanField(default=False, help_text="The owner knows of that failure.")

    replacement = models.JSONField(null=True, blank=True, help_text="The record of a rewritten file, until it lands.")
    rewrite_error = models.TextField(blank=True)

    objects = BackupQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at", "-id"]

    @property
    def path(self) -> Path:
        return Path(settings.BACKUP_DIR, self.file_name)

    @property
    def has_file(self) -> bool:
        return self.path.is_file()

    @property
    def is_encrypted(self) -> bool:
        return self.file_name.endswith(ENCRYPTED_SUFFIX)

    @property
    def is_good(self) -> bool:
        return self.state == self.State.VERIFIED and not self.check_error and self.has_file

    @property
    def is_copied(self) -> bool:
        return any(copy.is_sound for copy in self.copies.all())

    @property
    def taken_at(self) -> datetime.datetime:
        return self.snapshot_at or self.created_at

    @property
    def clean_until(self) -> datetime.datetime:
        """The file reflects every erasure until then."""
        return self.erased_until or self.taken_at

    @property
    def memory_count(self) -> int:
        """Deleting leaves the rows, so a store that was wiped that way has as many as ever."""
        return int(self.expected_counts.get("memories", 0)) - self.deleted_memories

    @property
    def holdings(self) -> dict[str, int]:
        """The counts in which a sharp fall raises the alarm."""
        rows = {table: self.expected_counts.get(table, 0) for table in WATCHED}
        return rows | {"memories": self.memory_count}

    @property
    def tables(self) -> list[TableCount]:
        expected = sorted(self.expected_counts.items())
        return [TableCount(name, rows, self.reloaded_counts.get(name)) for name, rows in expected]

    @property
    def candidate(self) -> Candidate:
        """As the clean-up sees it. A safety backup stands for no period, so that it pushes no other one out."""
        is_scheduled = self.trigger == self.Trigger.SCHEDULED
        return Candidate(
            id=self.id,
            at=self.created_at,
            safe_until=self.created_at + (SCHEDULED_SAFE_FOR if is_scheduled else OTHERS_SAFE_FOR),
            stands_for_periods=is_scheduled or self.trigger in (self.Trigger.MANUAL, self.Trigger.AFTER_RESTORE),
            is_good=self.is_good,
        )


class BackupCopy(Record):
    """A backup file in a folder or a bucket. Its row outlives the backup's, until the file itself is gone."""

    backup = models.ForeignKey(Backup, models.SET_NULL, null=True, blank=True, related_name="copies")
    place = models.TextField(help_text="The folder's path, or the bucket's URL.")
    name = models.CharField(max_length=255)
    checksum = models.CharField(max_length=64, blank=True)
    public_key = models.CharField(max_length=64, blank=True, help_text="Set if it was encrypted as it left.")
    snapshot_at = models.DateTimeField(help_text="It holds nothing newer.")
    clean_until = models.DateTimeField(null=True, blank=True, help_text="It reflects every erasure until then.")
    is_sound = models.BooleanField(default=False, help_text="It was read back, and has failed no check since.")
    is_foreign = models.BooleanField(default=False, help_text="It was found there, and is never touched.")

    class Meta:
        ordering = ["place", "name"]
        verbose_name_plural = "backup copies"
        constraints = [models.UniqueConstraint(fields=["place", "name"], name="one_copy_per_name")]

    @property
    def is_encrypted(self) -> bool:
        return self.name.endswith(ENCRYPTED_SUFFIX)


class BackupCheck(Attributed):
    """One more verification of a stored file."""

    backup = models.ForeignKey(Backup, models.CASCADE, related_name="checks")
    place = models.TextField(blank=True, help_text="Of the copy that was read. Empty for the backup's own file.")
    error = models.TextField(blank=True, help_text="Empty if it passed.")

    class Meta:
        ordering = ["-created_at", "-id"]


def weekdays() -> list[tuple[int, object]]:
    return list(WEEKDAYS.items())


class BackupPlan(models.Model):
    """When to back up and what to keep, and where that stands. There is one row, or none while the defaults hold."""

    class Every(models.IntegerChoices):
        HOUR = 1, _("Every hour")
        SIX_HOURS = 6, _("Every 6 hours")
        TWELVE_HOURS = 12, _("Every 12 hours")
        DAY = 24, _("Every day")
        WEEK = 168, _("Every week")

    class Encryption(models.TextChoices):
        """Of downloads and copies."""

        ON = "on"
        OFF = "off"
        # The bucket had plain copies before memoryhub made keys. They stay plain until the owner chooses.
        UNDECIDED = "undecided"

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    every_hours = models.PositiveSmallIntegerField(choices=Every, default=Every.DAY)
    at = models.TimeField(default=datetime.time(3))
    weekday = models.PositiveSmallIntegerField(choices=weekdays, default=6)
    time_zone = models.CharField(max_length=64, default="UTC")
    keep_days = models.PositiveSmallIntegerField(default=7, validators=[MinValueValidator(1), MaxValueValidator(366)])
    keep_weeks = models.PositiveSmallIntegerField(default=4, validators=[MaxValueValidator(260)])
    keep_months = models.PositiveSmallIntegerField(default=12, validators=[MaxValueValidator(120)])
    copy_folder = models.TextField(blank=True, help_text="Where second copies go, besides any bucket.")
    encryption = models.CharField(max_length=16, choices=Encryption, default=Encryption.ON)

    next_at = models.DateTimeField(null=True, blank=True, help_text="Unset until the schedule first fires.")
    excused_until = models.DateTimeField(null=True, blank=True, help_text="A changed plan is not overdue before then.")
    peak_counts = models.JSONField(default=dict, blank=True, help_text="The highest since a fall was last accepted.")
    fall = models.JSONField(null=True, blank=True, help_text="From and to, per table. It stops the clean-up.")
    copy_errors = models.JSONField(default=dict, blank=True, help_text="Why copying last failed, by place.")

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_backup_plan")]

    def __str__(self) -> str:
        return self.get_every_hours_display()

    @property
    def copy_addresses(self) -> list[str]:
        """Of the places that get second copies."""
        bucket = settings.BACKUP_BUCKET.address if settings.BACKUP_BUCKET else ""
        return [address for address in (self.copy_folder, bucket) if address]

    @property
    def copy_failures(self) -> list[str]:
        return [self.copy_errors[address] for address in self.copy_addresses if address in self.copy_errors]

    @property
    def timetable(self) -> Timetable:
        return Timetable(every_hours=self.every_hours, at=self.at, weekday=self.weekday, zone=ZoneInfo(self.time_zone))

    @property
    def keeping(self) -> Keeping:
        counts = {Period.DAY: self.keep_days, Period.WEEK: self.keep_weeks, Period.MONTH: self.keep_months}
        return Keeping(counts, self.timetable)
