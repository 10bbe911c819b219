import django.db.models.deletion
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
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="BackupPlan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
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
            ],
            options={
                "abstract": False,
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
