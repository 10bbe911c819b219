import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import memoryhub.models.base


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0003_teams"),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "key",
                    models.CharField(
                        help_text="A digest of the token's id and the caller's key.", max_length=32, unique=True
                    ),
                ),
                ("request", models.CharField(help_text="A digest of the method, path and body.", max_length=32)),
                ("status", models.PositiveSmallIntegerField()),
                (
                    "answer",
                    models.BinaryField(
                        help_text="Dropped by any erasure, since it may quote what was erased.", null=True
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="memory",
            name="address",
            field=models.TextField(blank=True, help_text="The file or key of which it is a piece."),
        ),
        migrations.AddField(
            model_name="version",
            name="address",
            field=models.TextField(blank=True, help_text="The file or key of which it is a piece."),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("address__gt", "")),
                fields=["workspace", "user_id", "address"],
                name="memory_by_address",
                opclasses=["varchar_pattern_ops", "varchar_pattern_ops", "text_pattern_ops"],
            ),
        ),
        migrations.AddField(
            model_name="receipt",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="receipts", to="memoryhub.workspace"
            ),
        ),
    ]
