import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

import memoryhub.models.base


def record_copies(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    """Plain copies stay plain until the owner chooses, since nobody would have the key."""
    backups, copies, plans = (
        apps.get_model("memoryhub", name).objects.using(editor.connection.alias)
        for name in ("Backup", "BackupCopy", "BackupPlan")
    )
    for backup in backups.filter(copy_state__in=("verified", "failed")):
        is_sound, snapshot_at = backup.copy_state == "verified", backup.snapshot_at or backup.created_at
        copies.create(
            backup=backup,
            place=settings.BACKUP_BUCKET.address if settings.BACKUP_BUCKET else "s3://",
            name=backup.file_name,
            checksum=backup.checksum if is_sound else "",
            snapshot_at=snapshot_at,
            clean_until=(backup.erased_until or snapshot_at) if is_sound else None,
            is_sound=is_sound,
        )
    if backups.exclude(copy_state="none").exclude(file_name__endswith=".age").exists():
        plans.update_or_create(id=1, defaults={"encryption": "undecided"})


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0014_lasting_withdrawals"),
    ]

    operations = [
        migrations.AddField(
            model_name="backupcheck",
            name="place",
            field=models.TextField(blank=True, help_text="Of the copy that was read. Empty for the backup's own file."),
        ),
        migrations.AddField(
            model_name="backupplan",
            name="copy_errors",
            field=models.JSONField(blank=True, default=dict, help_text="Why copying last failed, by place."),
        ),
        migrations.AddField(
            model_name="backupplan",
            name="copy_folder",
            field=models.TextField(blank=True, help_text="Where second copies go, besides any bucket."),
        ),
        migrations.AddField(
            model_name="backupplan",
            name="encryption",
            field=models.CharField(
                choices=[("on", "On"), ("off", "Off"), ("undecided", "Undecided")], default="on", max_length=16
            ),
        ),
        migrations.AlterField(
            model_name="backup",
            name="trigger",
            field=models.CharField(
                choices=[
                    ("scheduled", "Scheduled"),
                    ("manual", "Manual"),
                    ("before_restore", "Before a restore"),
                    ("after_restore", "After a restore"),
                    ("before_import", "Before an import"),
                    ("before_migration", "Before a migration"),
                    ("before_rollback", "Before a rollback"),
                    ("before_bulk_change", "Before a bulk change"),
                ],
                max_length=24,
            ),
        ),
        migrations.CreateModel(
            name="BackupCopy",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("place", models.TextField(help_text="The folder's path, or the bucket's URL.")),
                ("name", models.CharField(max_length=255)),
                ("checksum", models.CharField(blank=True, max_length=64)),
                (
                    "public_key",
                    models.CharField(blank=True, help_text="Set if it was encrypted as it left.", max_length=64),
                ),
                ("snapshot_at", models.DateTimeField(help_text="It holds nothing newer.")),
                (
                    "clean_until",
                    models.DateTimeField(blank=True, help_text="It reflects every erasure until then.", null=True),
                ),
                (
                    "is_sound",
                    models.BooleanField(default=False, help_text="It was read back, and has failed no check since."),
                ),
                (
                    "is_foreign",
                    models.BooleanField(default=False, help_text="It was found there, and is never touched."),
                ),
                (
                    "backup",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="copies",
                        to="memoryhub.backup",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "backup copies",
                "ordering": ["place", "name"],
                "constraints": [models.UniqueConstraint(fields=("place", "name"), name="one_copy_per_name")],
            },
        ),
        migrations.RunPython(record_copies, migrations.RunPython.noop),
        migrations.RemoveField(
            model_name="backup",
            name="copy_error",
        ),
        migrations.RemoveField(
            model_name="backup",
            name="copy_state",
        ),
        migrations.RemoveField(
            model_name="backupplan",
            name="ledger_error",
        ),
    ]
