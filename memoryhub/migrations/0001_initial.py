import django.contrib.auth.models
import django.contrib.auth.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import memoryhub.models.base
import memoryhub.models.labels


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Agent",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=80)),
            ],
        ),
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
        migrations.CreateModel(
            name="Changeset",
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
                ("event", models.CharField(choices=memoryhub.models.labels.events, max_length=40)),
                ("undone_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ModelReport",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("share_done", models.FloatField(default=0.0, help_text="Of its download.")),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("kind", models.CharField(choices=memoryhub.models.labels.proposal_kinds, max_length=16)),
                (
                    "status",
                    models.CharField(choices=memoryhub.models.labels.proposal_statuses, default="open", max_length=16),
                ),
                ("user_id", models.CharField(blank=True, help_text="No proposal spans two users.", max_length=200)),
                (
                    "rule",
                    models.CharField(
                        help_text="Why, as a code that is put into words when it is shown.", max_length=40
                    ),
                ),
                ("details", models.JSONField(blank=True, default=dict)),
                ("confidence", models.FloatField(default=1.0)),
                (
                    "urgency",
                    models.SmallIntegerField(
                        default=0, help_text="From risk and use. The inbox shows the highest first."
                    ),
                ),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="SetupLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                ("slug", models.SlugField(allow_unicode=True, max_length=80, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=80)),
                ("policy_overrides", models.JSONField(blank=True, default=dict)),
                (
                    "index_epoch",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id,
                        help_text="A new value makes every process reload its indexes.",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
            options={
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                ("first_name", models.CharField(blank=True, max_length=150, verbose_name="first name")),
                ("last_name", models.CharField(blank=True, max_length=150, verbose_name="last name")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email address")),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                ("date_joined", models.DateTimeField(default=django.utils.timezone.now, verbose_name="date joined")),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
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
                ("user_id", models.CharField(blank=True, max_length=200)),
                ("agent_id", models.CharField(blank=True, max_length=200)),
                ("run_id", models.CharField(blank=True, max_length=200)),
                ("ref", models.CharField(blank=True, max_length=1000)),
                ("title", models.CharField(blank=True, max_length=1000)),
                ("started_at", models.DateTimeField()),
                ("deleted_at", models.DateTimeField(blank=True, null=True)),
                (
                    "deleted_in",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="conversations",
                        to="memoryhub.changeset",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="conversations",
                        to="memoryhub.workspace",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("kind", models.CharField(max_length=24)),
                ("lane", models.CharField(max_length=16)),
                (
                    "key",
                    models.CharField(blank=True, help_text="What to work on, such as a workspace.", max_length=200),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("retrying", "Retrying"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                (
                    "run_after",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="While it runs: when its lease ends."
                    ),
                ),
                ("scheduled_for", models.DateTimeField(blank=True, null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["state", "run_after"], name="job_by_state")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "queued")), fields=("kind", "key"), name="one_waiting_job"
                    ),
                    models.UniqueConstraint(fields=("kind", "key", "scheduled_for"), name="schedules_fire_once"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("role", models.CharField(choices=memoryhub.models.labels.roles, max_length=16)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="memoryhub.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Memory",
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
                ("user_id", models.CharField(blank=True, max_length=200)),
                ("agent_id", models.CharField(blank=True, max_length=200)),
                ("run_id", models.CharField(blank=True, max_length=200)),
                ("text", models.TextField()),
                ("kind", models.CharField(choices=memoryhub.models.labels.kinds, default="fact", max_length=16)),
                ("tier", models.CharField(choices=memoryhub.models.labels.tiers, default="fact", max_length=16)),
                ("status", models.CharField(choices=memoryhub.models.labels.statuses, default="active", max_length=16)),
                ("source", models.CharField(choices=memoryhub.models.labels.sources, max_length=16)),
                ("source_ref", models.CharField(blank=True, max_length=1000)),
                ("basis", models.TextField(blank=True)),
                ("applies_when", models.TextField(blank=True)),
                ("observed_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("tags", models.JSONField(blank=True, default=list)),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("lesson", models.JSONField(blank=True, default=dict, help_text="As `drafts.LessonDetails`.")),
                ("question", models.JSONField(blank=True, default=dict, help_text="As `drafts.QuestionDetails`.")),
                (
                    "arc",
                    models.CharField(blank=True, help_text="The name of a group that a person made.", max_length=200),
                ),
                ("position", models.PositiveIntegerField(blank=True, help_text="Its place in an identity.", null=True)),
                (
                    "successor_id",
                    models.UUIDField(blank=True, help_text="What it was merged into or superseded by.", null=True),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("repeat_key", models.CharField(blank=True, max_length=32)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("erased_at", models.DateTimeField(blank=True, null=True)),
                ("support_level", models.FloatField(default=0.0)),
                ("supported_at", models.DateTimeField()),
                ("backing", models.CharField(choices=memoryhub.models.labels.sources, max_length=16)),
                ("weight_level", models.FloatField(default=0.0)),
                ("weighed_at", models.DateTimeField(blank=True, null=True)),
                ("protected", models.BooleanField(default=False)),
                ("validated", models.BooleanField(default=False)),
                (
                    "conversation",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)s_set",
                        to="memoryhub.conversation",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memories",
                        to="memoryhub.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="Judgement",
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
                        db_index=True, help_text="Of the workspace, the method and the two texts.", max_length=32
                    ),
                ),
                ("relation", models.CharField(blank=True, help_text="Empty if the texts are distinct.", max_length=16)),
                ("rule", models.CharField(blank=True, max_length=40)),
                ("confidence", models.FloatField(default=0.0)),
                ("differences", models.JSONField(blank=True, default=list)),
                (
                    "newer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="memoryhub.memory"
                    ),
                ),
                (
                    "older",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="memoryhub.memory"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("action", models.CharField(max_length=24)),
                ("note", models.TextField(blank=True)),
                (
                    "changeset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="decisions", to="memoryhub.changeset"
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="decisions", to="memoryhub.proposal"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ProposalConversation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="proposal_items",
                        to="memoryhub.conversation",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversation_items",
                        to="memoryhub.proposal",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Signal",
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
                ("kind", models.CharField(choices=memoryhub.models.labels.signal_kinds, max_length=16)),
                ("claim", models.CharField(blank=True, help_text="What the memory said at the time.", max_length=32)),
                ("source", models.CharField(choices=memoryhub.models.labels.sources, max_length=16)),
                ("source_ref", models.CharField(blank=True, max_length=1000)),
                (
                    "conversation_id",
                    models.UUIDField(blank=True, help_text="Where the claim was made again.", null=True),
                ),
                ("note", models.TextField(blank=True)),
                ("at", models.DateTimeField(help_text="When the evidence arose, which may be before it was recorded.")),
                (
                    "changeset",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="signals",
                        to="memoryhub.changeset",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="signals", to="memoryhub.memory"
                    ),
                ),
                (
                    "via",
                    models.ForeignKey(
                        blank=True,
                        help_text="The merged memory that brought it.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="memoryhub.memory",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Version",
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
                ("user_id", models.CharField(blank=True, max_length=200)),
                ("agent_id", models.CharField(blank=True, max_length=200)),
                ("run_id", models.CharField(blank=True, max_length=200)),
                ("text", models.TextField()),
                ("kind", models.CharField(choices=memoryhub.models.labels.kinds, default="fact", max_length=16)),
                ("tier", models.CharField(choices=memoryhub.models.labels.tiers, default="fact", max_length=16)),
                ("status", models.CharField(choices=memoryhub.models.labels.statuses, default="active", max_length=16)),
                ("source", models.CharField(choices=memoryhub.models.labels.sources, max_length=16)),
                ("source_ref", models.CharField(blank=True, max_length=1000)),
                ("basis", models.TextField(blank=True)),
                ("applies_when", models.TextField(blank=True)),
                ("observed_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("tags", models.JSONField(blank=True, default=list)),
                ("metadata", models.JSONField(blank=True, default=dict)),
                ("lesson", models.JSONField(blank=True, default=dict, help_text="As `drafts.LessonDetails`.")),
                ("question", models.JSONField(blank=True, default=dict, help_text="As `drafts.QuestionDetails`.")),
                (
                    "arc",
                    models.CharField(blank=True, help_text="The name of a group that a person made.", max_length=200),
                ),
                ("position", models.PositiveIntegerField(blank=True, help_text="Its place in an identity.", null=True)),
                (
                    "successor_id",
                    models.UUIDField(blank=True, help_text="What it was merged into or superseded by.", null=True),
                ),
                ("number", models.PositiveIntegerField()),
                ("event", models.CharField(choices=memoryhub.models.labels.events, max_length=40)),
                ("note", models.TextField(blank=True)),
                (
                    "changeset",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="memoryhub.changeset",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="%(class)s_set",
                        to="memoryhub.conversation",
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="versions",
                        to="memoryhub.memory",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProposalItem",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "peers",
                    models.JSONField(
                        blank=True, default=list, help_text="Ids on the card that it repeats or contradicts."
                    ),
                ),
                (
                    "memory",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="proposal_items",
                        to="memoryhub.memory",
                    ),
                ),
                (
                    "proposal",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="memoryhub.proposal",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="memoryhub.version"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "prefix",
                    models.CharField(help_text="Enough to recognise the token, too little to use it.", max_length=12),
                ),
                ("pinned_user_id", models.CharField(blank=True, max_length=200)),
                ("pinned_agent_id", models.CharField(blank=True, max_length=200)),
                ("revoked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="memoryhub.agent",
                    ),
                ),
                (
                    "membership",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="memoryhub.membership",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to="memoryhub.workspace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("user_id", models.CharField(blank=True, max_length=200)),
                ("agent_id", models.CharField(blank=True, max_length=200)),
                ("run_id", models.CharField(blank=True, max_length=200)),
                ("item_id", models.UUIDField(unique=True)),
                ("tier", models.CharField(choices=memoryhub.models.labels.tiers, max_length=16)),
                ("terms", models.TextField(blank=True, help_text="Distinct terms, each with a space on both sides.")),
                ("searchable", models.BooleanField()),
                ("demoted", models.BooleanField(default=False)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                (
                    "digest",
                    models.CharField(blank=True, help_text="Of the text that its vector is made from.", max_length=32),
                ),
                ("conversation_id", models.UUIDField(blank=True, null=True)),
                ("position", models.PositiveIntegerField(default=0)),
                ("speaker", models.CharField(blank=True, max_length=200)),
                ("at", models.DateTimeField(blank=True, null=True)),
                ("awaits_comparison", models.BooleanField(default=False)),
                ("awaits_embedding", models.BooleanField(default=False)),
                ("awaits_judging", models.BooleanField(default=False)),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="search_entries",
                        to="memoryhub.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "search entries",
            },
        ),
        migrations.AddField(
            model_name="proposal",
            name="workspace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="proposals",
                to="memoryhub.workspace",
            ),
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("kind", models.CharField(choices=[("drift", "Drift")], max_length=16)),
                ("subject", models.CharField(help_text="Who it is about, such as an agent.", max_length=200)),
                ("details", models.JSONField(blank=True, default=dict)),
                ("dismissed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="notices", to="memoryhub.workspace"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item_id", models.UUIDField(unique=True)),
                ("user_id", models.CharField(blank=True, max_length=200)),
                ("archive", models.BooleanField()),
                ("space", models.TextField(help_text="The model that made it.")),
                ("digest", models.CharField(max_length=32)),
                ("vector", models.BinaryField(help_text="Little-endian float32, of length one.")),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embeddings",
                        to="memoryhub.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="changeset",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="changesets", to="memoryhub.workspace"
            ),
        ),
        migrations.CreateModel(
            name="AuditEntry",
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
                ("event", models.CharField(choices=memoryhub.models.labels.events, max_length=40)),
                ("ids", models.JSONField(blank=True, default=list)),
                (
                    "workspace",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="audit_entries",
                        to="memoryhub.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit entries",
            },
        ),
        migrations.AddField(
            model_name="agent",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="agents", to="memoryhub.workspace"
            ),
        ),
        migrations.CreateModel(
            name="RecallTally",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("actor_name", models.CharField(max_length=200)),
                ("day", models.DateField()),
                ("count", models.PositiveIntegerField(default=0)),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField(db_index=True)),
                (
                    "memory",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="recall_tallies",
                        to="memoryhub.memory",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "recall tallies",
                "constraints": [
                    models.UniqueConstraint(fields=("memory", "actor_name", "day"), name="one_tally_per_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memoryhub.models.base.new_id, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("position", models.PositiveIntegerField()),
                ("speaker", models.CharField(blank=True, max_length=200)),
                ("text", models.TextField()),
                ("at", models.DateTimeField()),
                ("ref", models.CharField(blank=True, max_length=1000)),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="memoryhub.conversation",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "constraints": [
                    models.UniqueConstraint(fields=("conversation", "position"), name="one_turn_per_position")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("memory", "number"), name="version_numbers_are_never_reused"),
        ),
        migrations.AddConstraint(
            model_name="proposalitem",
            constraint=models.UniqueConstraint(fields=("proposal", "memory"), name="one_item_per_memory"),
        ),
        migrations.AddConstraint(
            model_name="token",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("agent__isnull", False), ("membership__isnull", True)),
                    models.Q(("agent__isnull", True), ("membership__isnull", False)),
                    _connector="OR",
                ),
                name="token_has_one_holder",
            ),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(fields=["workspace", "user_id", "id"], name="entry_by_user"),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(
                condition=models.Q(("awaits_comparison", True)), fields=["workspace", "id"], name="entry_to_compare"
            ),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(
                condition=models.Q(("awaits_embedding", True)), fields=["workspace", "id"], name="entry_to_embed"
            ),
        ),
        migrations.AddIndex(
            model_name="searchentry",
            index=models.Index(
                condition=models.Q(("awaits_judging", True)), fields=["workspace", "id"], name="entry_to_judge"
            ),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(fields=["workspace", "status", "id"], name="proposal_by_status"),
        ),
        migrations.AddIndex(
            model_name="proposal",
            index=models.Index(fields=["workspace", "status", "-urgency", "id"], name="proposal_by_urgency"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "status", "id"], name="memory_by_status"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "user_id", "id"], name="memory_by_user"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["repeat_key"], name="memory_by_repeat_key"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["successor_id"], name="memory_by_successor"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "tier", "agent_id"], name="memory_by_tier"),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(fields=["workspace", "arc"], name="memory_by_arc"),
        ),
        migrations.AddConstraint(
            model_name="memory",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["pending", "active", "demoted"])),
                fields=("workspace", "repeat_key"),
                name="no_live_repeats",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("workspace", "user"), name="one_membership_per_person"),
        ),
        migrations.AddIndex(
            model_name="embedding",
            index=models.Index(fields=["workspace", "user_id", "id"], name="embedding_by_user"),
        ),
        migrations.AddConstraint(
            model_name="agent",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_agent_per_name"),
        ),
    ]
