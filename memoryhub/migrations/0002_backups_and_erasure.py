import datetime

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import memoryhub.models.backups
import memoryhub.models.base
import memoryhub.models.labels


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Restore",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("actor_kind", models.CharField(choices=memoryhub.models.labels.actor_kinds, max_length=16)),
                ("actor_name", models.CharField(max_length=200)),
                ("token_id", models.UUIDField(blank=True, null=True)),
                ("file_name", models.CharField(help_text="In the backup folder.", max_length=255)),
                (
                    "workspace",
                    models.CharField(blank=True, help_text="A name or slug, if it is only one.", max_length=80),
                ),
                ("memory_id", models.UUIDField(blank=True, help_text="If it is only one.", null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("to_preview", "To Preview"),
                            ("previewing", "Previewing"),
                            ("previewed", "Previewed"),
                            ("confirmed", "Confirmed"),
                            ("restoring", "Restoring"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="to_preview",
                        max_length=16,
                    ),
                ),
                ("preview", models.JSONField(blank=True, default=dict, help_text="As `queries.previews.Preview`.")),
                ("error", models.TextField(blank=True)),
                ("confirmed_at", models.DateTimeField(blank=True, null=True)),
                ("safety_backup_id", models.UUIDField(blank=True, null=True)),
                ("changeset_id", models.UUIDField(blank=True, null=True)),
            ],
            options={
                "ordering": ["-created_at", "-id"],
            },
        ),
        migrations.AddField(
            model_name="backup",
            name="check_dismissed",
            field=models.BooleanField(default=False, help_text="The owner knows of that failure."),
        ),
        migrations.AddField(
            model_name="backup",
            name="check_error",
            field=models.TextField(blank=True, help_text="Why that failed, if it did."),
        ),
        migrations.AddField(
            model_name="backup",
            name="checked_at",
            field=models.DateTimeField(blank=True, help_text="When it was last verified again.", null=True),
        ),
        migrations.AddField(
            model_name="backup",
            name="checksum",
            field=models.CharField(blank=True, help_text="The SHA-256 of the file as it is stored.", max_length=64),
        ),
        migrations.AddField(
            model_name="backup",
            name="copy_error",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="backup",
            name="copy_state",
            field=models.CharField(
                choices=[
                    ("none", "Not copied"),
                    ("waiting", "Waiting to be copied"),
                    ("verified", "Copied and read back"),
                    ("failed", "Copy failed"),
                ],
                default="none",
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="backup",
            name="deleted_memories",
            field=models.PositiveBigIntegerField(default=0, help_text="How many of its memories are deleted ones."),
        ),
        migrations.AddField(
            model_name="backup",
            name="erased_until",
            field=models.DateTimeField(blank=True, help_text="The file reflects every erasure until then.", null=True),
        ),
        migrations.AddField(
            model_name="backup",
            name="recalls",
            field=models.PositiveSmallIntegerField(default=0, help_text="How many sample recalls were answered."),
        ),
        migrations.AddField(
            model_name="backup",
            name="replacement",
            field=models.JSONField(blank=True, help_text="The record of a rewritten file, until it lands.", null=True),
        ),
        migrations.AddField(
            model_name="backup",
            name="rewrite_error",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="backup",
            name="trigger",
            field=models.CharField(
                choices=[
                    ("scheduled", "Scheduled"),
                    ("manual", "Manual"),
                    ("before_restore", "Before a restore"),
                    ("before_import", "Before an import"),
                    ("before_migration", "Before a migration"),
                    ("before_rollback", "Before a rollback"),
                    ("before_bulk_change", "Before a bulk change"),
                ],
                max_length=24,
            ),
        ),
        migrations.CreateModel(
            name="BackupCheck",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("actor_kind", models.CharField(choices=memoryhub.models.labels.actor_kinds, max_length=16)),
                ("actor_name", models.CharField(max_length=200)),
                ("token_id", models.UUIDField(blank=True, null=True)),
                ("error", models.TextField(blank=True, help_text="Empty if it passed.")),
                (
                    "backup",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="checks", to="memoryhub.backup"
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at", "-id"],
            },
        ),
        migrations.CreateModel(
            name="BackupPlan",
            fields=[
                ("id", models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                (
                    "every_hours",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Every hour"),
                            (6, "Every 6 hours"),
                            (12, "Every 12 hours"),
                            (24, "Every day"),
                            (168, "Every week"),
                        ],
                        default=24,
                    ),
                ),
                ("at", models.TimeField(default=datetime.time(3, 0))),
                ("weekday", models.PositiveSmallIntegerField(choices=memoryhub.models.backups.weekdays, default=6)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                (
                    "keep_days",
                    models.PositiveSmallIntegerField(
                        default=7,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(366),
                        ],
                    ),
                ),
                (
                    "keep_weeks",
                    models.PositiveSmallIntegerField(
                        default=4, validators=[django.core.validators.MaxValueValidator(260)]
                    ),
                ),
                (
                    "keep_months",
                    models.PositiveSmallIntegerField(
                        default=12, validators=[django.core.validators.MaxValueValidator(120)]
                    ),
                ),
                (
                    "next_at",
                    models.DateTimeField(blank=True, help_text="Unset until the schedule first fires.", null=True),
                ),
                (
                    "excused_until",
                    models.DateTimeField(blank=True, help_text="A changed plan is not overdue before then.", null=True),
                ),
                (
                    "peak_counts",
                    models.JSONField(blank=True, default=dict, help_text="The highest since a fall was last accepted."),
                ),
                (
                    "fall",
                    models.JSONField(blank=True, help_text="From and to, per table. It stops the clean-up.", null=True),
                ),
                (
                    "ledger_error",
                    models.TextField(blank=True, help_text="Why the ledger of erasures was last not copied."),
                ),
            ],
            options={
                "constraints": [models.CheckConstraint(condition=models.Q(("id", 1)), name="one_backup_plan")],
            },
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("actor_kind", models.CharField(choices=memoryhub.models.labels.actor_kinds, max_length=16)),
                ("actor_name", models.CharField(max_length=200)),
                ("token_id", models.UUIDField(blank=True, null=True)),
                ("since", models.DateTimeField(help_text="When the oldest of what it erased was stored.")),
                ("targets", models.JSONField(help_text="As `archive.ledger.Targets`: ids and digests, never content.")),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="erasures", to="memoryhub.workspace"
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at", "-id"],
            },
        ),
    ]
