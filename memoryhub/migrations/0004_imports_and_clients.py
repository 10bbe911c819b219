import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import memoryhub.models.base
import memoryhub.models.labels


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0003_teams"),
    ]

    operations = [
        migrations.CreateModel(
            name="Import",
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
                ("name", models.CharField(blank=True, help_text="Of its file or folder.", max_length=200)),
                ("uploaded", models.BooleanField(help_text="Otherwise a command reads the files where they lie.")),
                (
                    "options",
                    models.JSONField(blank=True, default=dict, help_text="As `drafts.importing.ImportOptions`."),
                ),
                (
                    "language",
                    models.CharField(
                        default="en", help_text="Of whoever asked, for the reasons it stores.", max_length=16
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("previewing", "Making the preview"),
                            ("previewed", "Ready to import"),
                            ("unreadable", "Could not be read"),
                            ("discarded", "Discarded"),
                            ("importing", "Importing"),
                            ("imported", "Imported"),
                            ("stopped", "Stopped short"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        default="previewing",
                        max_length=16,
                    ),
                ),
                ("report", models.JSONField(blank=True, default=dict, help_text="As `queries.imports.Report`.")),
                (
                    "position",
                    models.PositiveIntegerField(default=0, help_text="How many records this state has dealt with."),
                ),
                (
                    "total",
                    models.PositiveIntegerField(default=0, help_text="How many it has to, or 0 if that is not known."),
                ),
                (
                    "error",
                    models.TextField(blank=True, help_text="Why it is unreadable, was discarded or stopped short."),
                ),
                (
                    "begun_at",
                    models.DateTimeField(
                        blank=True, help_text="When its preview, import or undo was asked for.", null=True
                    ),
                ),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_by", models.CharField(blank=True, max_length=200)),
                (
                    "kept",
                    models.PositiveIntegerField(default=0, help_text="How many its undo left, since they had changed."),
                ),
            ],
            options={
                "ordering": ["-created_at", "-id"],
            },
        ),
        migrations.CreateModel(
            name="Imprint",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("import_id", models.UUIDField(blank=True, null=True)),
                ("key", models.CharField(help_text="Tells the record in any snapshot.", max_length=32)),
                ("fingerprint", models.CharField(blank=True, help_text="Of what the record said.", max_length=32)),
                ("changed_at", models.DateTimeField(blank=True, help_text="When its tool last changed it.", null=True)),
                ("item_id", models.UUIDField(help_text="The memory or conversation.")),
                ("archive", models.BooleanField(default=False, help_text="It is a conversation.")),
                (
                    "before",
                    models.PositiveIntegerField(
                        default=0, help_text="Its version or number of turns; 0 if it was new."
                    ),
                ),
                ("after", models.PositiveIntegerField(default=0)),
                (
                    "content",
                    models.CharField(
                        blank=True, help_text="A digest of the memory as the import left it.", max_length=32
                    ),
                ),
            ],
        ),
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
        migrations.CreateModel(
            name="Withdrawal",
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
                (
                    "target",
                    models.JSONField(
                        help_text="As `WithdrawalTarget`. A `source_ref` is words, and goes once it is checked."
                    ),
                ),
                ("digest", models.CharField(help_text="Of the preview that was confirmed.", max_length=32)),
                (
                    "tasks",
                    models.JSONField(
                        default=list, help_text="As `actions.withdrawing.tasks.Task`: ids and numbers only."
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("checking", "Checking"),
                            ("withdrawing", "Withdrawing"),
                            ("withdrawn", "Withdrawn"),
                            ("stopped", "Stopped"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        default="checking",
                        max_length=16,
                    ),
                ),
                (
                    "position",
                    models.PositiveIntegerField(
                        default=0, help_text="How many of the tasks have been done and not undone."
                    ),
                ),
                ("total", models.PositiveIntegerField(default=0)),
                (
                    "skipped",
                    models.PositiveIntegerField(
                        default=0, help_text="What this state passed over, since it had changed."
                    ),
                ),
                ("undone_by", models.CharField(blank=True, max_length=200)),
                ("error", models.TextField(blank=True, help_text="Why it stopped short.")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="WithdrawnClaim",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("claim", models.CharField(db_index=True, max_length=32)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="conversation",
            name="traits",
            field=models.JSONField(
                blank=True, default=dict, help_text="For memories that are yet to be drafted from it."
            ),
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
        migrations.AlterField(
            model_name="notice",
            name="kind",
            field=models.CharField(choices=[("drift", "Drift"), ("burst", "Burst")], max_length=16),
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
            model_name="import",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="memoryhub.workspace"
            ),
        ),
        migrations.AddField(
            model_name="imprint",
            name="workspace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="imprints",
                to="memoryhub.workspace",
            ),
        ),
        migrations.AddField(
            model_name="receipt",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="receipts", to="memoryhub.workspace"
            ),
        ),
        migrations.AddField(
            model_name="withdrawal",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="withdrawals", to="memoryhub.workspace"
            ),
        ),
        migrations.AddField(
            model_name="withdrawnclaim",
            name="changeset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="withdrawn_claims", to="memoryhub.changeset"
            ),
        ),
        migrations.AddField(
            model_name="withdrawnclaim",
            name="memory",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="withdrawn_claims", to="memoryhub.memory"
            ),
        ),
        migrations.AddIndex(
            model_name="imprint",
            index=models.Index(fields=["key"], name="imprint_by_key"),
        ),
        migrations.AddIndex(
            model_name="imprint",
            index=models.Index(fields=["import_id", "id"], name="imprint_by_import"),
        ),
        migrations.AddIndex(
            model_name="imprint",
            index=models.Index(fields=["item_id"], name="imprint_by_item"),
        ),
    ]
