import django.utils.timezone
from django.db import migrations, models

import memoryhub.models.base
import memoryhub.models.labels


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Backup",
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
                ("file_name", models.CharField(max_length=200)),
                ("size", models.PositiveBigIntegerField(default=0, help_text="In bytes.")),
                (
                    "trigger",
                    models.CharField(
                        choices=[
                            ("scheduled", "Scheduled"),
                            ("manual", "Manual"),
                            ("before_restore", "Before a restore"),
                        ],
                        max_length=24,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("running", "Running"), ("verified", "Verified"), ("failed", "Failed")],
                        default="running",
                        max_length=16,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("snapshot_at", models.DateTimeField(blank=True, null=True)),
                ("verified_at", models.DateTimeField(blank=True, null=True)),
                (
                    "expected_counts",
                    models.JSONField(blank=True, default=dict, help_text="Rows per table in the snapshot."),
                ),
                (
                    "reloaded_counts",
                    models.JSONField(blank=True, default=dict, help_text="Rows per table in the scratch database."),
                ),
            ],
            options={
                "ordering": ["-created_at", "-id"],
            },
        ),
    ]
