import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import memoryhub.models.base
import memoryhub.models.labels


class Migration(migrations.Migration):
    dependencies = [
        ("memoryhub", "0002_backups_and_erasure"),
    ]

    operations = [
        migrations.CreateModel(
            name="AuditMention",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("subject_id", models.UUIDField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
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
                ("action", models.CharField(max_length=24)),
                ("proposal_ids", models.JSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("deciding", "Deciding"),
                            ("decided", "Decided"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        default="deciding",
                        max_length=16,
                    ),
                ),
                (
                    "position",
                    models.PositiveIntegerField(
                        default=0, help_text="How many of the proposals this state has dealt with."
                    ),
                ),
                ("undone_by", models.CharField(blank=True, max_length=200)),
                ("error", models.TextField(blank=True, help_text="Why it stopped short.")),
            ],
            options={
                "verbose_name_plural": "batches",
            },
        ),
        migrations.CreateModel(
            name="CacheEntry",
            fields=[
                ("cache_key", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("value", models.TextField()),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Census",
            fields=[
                (
                    "workspace",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="memoryhub.workspace",
                    ),
                ),
                ("taken_at", models.DateTimeField()),
                ("index_epoch", models.UUIDField(help_text="The workspace's at the time. A restore changes that.")),
                ("figures", models.JSONField(help_text="As `queries.census.Figures`.")),
            ],
            options={
                "verbose_name_plural": "censuses",
            },
        ),
        migrations.CreateModel(
            name="Comment",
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
                ("text", models.TextField(help_text="Empty once a memory on its card has been erased.")),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("proposals.waiting", "Waiting proposals"),
                            ("backups.alarm", "Backup alarm"),
                            ("webhook.test", "Test message"),
                        ],
                        max_length=24,
                    ),
                ),
                ("number", models.PositiveIntegerField(help_text="Counts the recipient's messages on the topic.")),
                (
                    "told",
                    models.JSONField(
                        blank=True, default=dict, help_text="The marks of the last news that reached them."
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("sent", "Delivered"),
                            ("failed", "Failed"),
                            ("dropped", "No longer needed"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "next_attempt_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="During an attempt: when its lease ends."
                    ),
                ),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "problem",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("unreachable", "The server could not be reached."),
                            ("insecure", "No secure connection could be made. Check the server's certificate."),
                            ("timeout", "The server did not answer in time."),
                            ("redirected", "The server redirected, and redirects are not followed."),
                            ("refused", "The server refused the message."),
                            ("gone", "The server says that the address is gone."),
                            ("sign_in", "The mail server refused the name or the password."),
                            ("bad_address", "The sender's or the recipient's address is not valid."),
                            ("interrupted", "The attempt was interrupted."),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.PositiveSmallIntegerField(
                        blank=True, help_text="The problem's HTTP or SMTP code.", null=True
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("role", models.CharField(choices=memoryhub.models.labels.roles, max_length=16)),
                ("username", models.CharField(blank=True, help_text="Empty lets the person choose.", max_length=80)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Presence",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=200)),
                ("proposal_id", models.UUIDField()),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=80)),
                ("url", models.CharField(max_length=1000)),
                ("language", models.CharField(max_length=16)),
                ("secret", models.CharField(max_length=64)),
                ("old_secret", models.CharField(blank=True, max_length=64)),
                ("secret_made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_gone", models.BooleanField(default=False, help_text="It answered 410, and so hears only tests.")),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.RemoveIndex(
            model_name="memory",
            name="memory_by_tier",
        ),
        migrations.RemoveIndex(
            model_name="memory",
            name="memory_by_arc",
        ),
        migrations.AddField(
            model_name="changeset",
            name="batch_id",
            field=models.UUIDField(blank=True, db_index=True, help_text="Set if it was decided in bulk.", null=True),
        ),
        migrations.AddField(
            model_name="proposal",
            name="assignee",
            field=models.CharField(blank=True, help_text="A member's name, as history has it.", max_length=200),
        ),
        migrations.AddField(
            model_name="proposal",
            name="snoozed_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="language",
            field=models.CharField(blank=True, help_text="Empty follows the browser.", max_length=16),
        ),
        migrations.AddField(
            model_name="user",
            name="time_zone",
            field=models.CharField(blank=True, help_text="Empty follows the browser.", max_length=64),
        ),
        migrations.AddField(
            model_name="user",
            name="uses_shortcuts",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="user",
            name="wants_digest",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="auditentry",
            name="workspace",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="audit_entries",
                to="memoryhub.workspace",
            ),
        ),
        migrations.AlterField(
            model_name="conversation",
            name="workspace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="conversations",
                to="memoryhub.workspace",
            ),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["workspace", "created_at", "id"], name="audit_by_time"),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["workspace", "event", "created_at", "id"], name="audit_by_event"),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["workspace", "actor_name", "created_at", "id"], name="audit_by_actor"),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["workspace", "actor_name", "event", "created_at", "id"], name="audit_by_both"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["workspace", "id"], name="conversation_by_workspace"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["created_at"], name="decision_by_time"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "status", "kind", "id"], name="memory_by_kind"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "status", "agent_id", "id"], name="memory_by_agent"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "tier", "status", "id"], name="memory_by_tier"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "arc", "status", "id"], name="memory_by_arc"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "weight_level"], name="memory_by_weight"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)),
                fields=["workspace", "expires_at"],
                name="memory_by_expiry",
            ),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(
                fields=["workspace", "status", "kind", "snoozed_until", "created_at"], name="proposal_tally"
            ),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(fields=["workspace", "id", "user_id", "tier"], name="entry_by_workspace"),
        ),
        migrations.AddField(
            model_name="auditmention",
            name="entry",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="mentions",
                to="memoryhub.auditentry",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="batches", to="memoryhub.workspace"
            ),
        ),
        migrations.AddField(
            model_name="comment",
            name="proposal",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="comments", to="memoryhub.proposal"
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="user",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="maker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="memoryhub.workspace"
            ),
        ),
        migrations.AddField(
            model_name="presence",
            name="workspace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="presences",
                to="memoryhub.workspace",
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="webhooks", to="memoryhub.workspace"
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="webhook",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to="memoryhub.webhook",
            ),
        ),
        migrations.AddConstraint(
            model_name="auditmention",
            constraint=models.UniqueConstraint(fields=("entry", "subject_id"), name="one_mention_per_id"),
        ),
        migrations.AddConstraint(
            model_name="presence",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_presence_per_person"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["state", "next_attempt_at"], name="delivery_by_state"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("user__isnull", False), ("webhook__isnull", True)),
                    models.Q(("user__isnull", True), ("webhook__isnull", False)),
                    _connector="OR",
                ),
                name="delivery_has_one_recipient",
            ),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("user", "topic", "number"), name="people_are_told_once"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("webhook", "topic", "number"), name="webhooks_are_told_once"),
        ),
    ]
