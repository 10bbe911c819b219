"""Which tables a backup holds. They come from the migrations, never from today's models."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property
from typing import Any

from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model
from django.utils import translation
from django.utils.translation import gettext as _

from memoryhub.errors import Unavailable

MigrationKey = tuple[str, str]

EXCLUDED_TABLES = frozenset(
    {
        # Who may come in. A backup holds no credential, and a restore revives no revoked access.
        "memoryhub_agent",
        "memoryhub_cacheentry",
        "memoryhub_invitation",
        "memoryhub_membership",
        "memoryhub_setuplink",
        "memoryhub_token",
        "memoryhub_user",
        "memoryhub_user_groups",
        "memoryhub_user_user_permissions",
        "memoryhub_webhook",
        "django_session",
        "account_emailaddress",
        "account_emailconfirmation",
        "mfa_authenticator",
        "socialaccount_socialaccount",
        "socialaccount_socialapp",
        "socialaccount_socialtoken",
        # Django's own bookkeeping.
        "auth_group",
        "auth_group_permissions",
        "auth_permission",
        "django_content_type",
        "django_migrations",
        # What this installation is doing, which a restore must not rewind.
        "memoryhub_backup",
        "memoryhub_backupcheck",
        "memoryhub_backupcopy",
        "memoryhub_backupplan",
        "memoryhub_batch",
        "memoryhub_delivery",
        "memoryhub_import",
        "memoryhub_presence",
        "memoryhub_receipt",
        "memoryhub_restore",
        "memoryhub_modelreport",
        "memoryhub_job",
        "memoryhub_withdrawal",
        # Rebuilt after a restore.
        "memoryhub_auditmention",
        "memoryhub_census",
        "memoryhub_embedding",
        "memoryhub_searchentry",
        "memoryhub_unsurepair",
    }
)


class Loading(Enum):
    """What a restore does with the rows that are already in a table."""

    REPLACE = auto()
    UPSERT = auto()
    UNION = auto()


_LOADING = {
    # Memberships and tokens refer to workspaces, and must survive.
    "memoryhub_workspace": Loading.UPSERT,
    "memoryhub_auditentry": Loading.UNION,
    "memoryhub_erasure": Loading.UNION,
}


@dataclass(frozen=True)
class Table:
    """A table, as one migration state had it."""

    model: type[Model]

    @property
    def name(self) -> str:
        return self.model._meta.db_table

    @property
    def label(self) -> str:
        with translation.override(None):
            return str(self.model._meta.verbose_name_plural).replace(" ", "_")

    @property
    def loading(self) -> Loading:
        return _LOADING.get(self.name, Loading.REPLACE)

    @cached_property
    def fields(self) -> dict[str, "Field[Any, Any]"]:
        """By column name, in that order: squashing migrations may reorder a model's fields."""
        fields = self.model._meta.local_concrete_fields
        stored = {str(field.column): field for field in fields if not field.generated}
        return dict(sorted(stored.items()))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.fields)

    @property
    def key_columns(self) -> tuple[str, ...]:
        return tuple(column for column, field in self.fields.items() if field.primary_key)


@dataclass(frozen=True)
class Schema:
    # The last migration of each app that has a backed-up table.
    migrations: tuple[MigrationKey, ...]
    tables: tuple[Table, ...]
    # Also those that a backup leaves out.
    models: tuple[type[Model], ...]


class UnknownMigration(LookupError):
    """Its message is the migration's name."""


@cache
def schema_at(migrations: tuple[MigrationKey, ...]) -> Schema:
    """The backed-up tables once these migrations, and those that they depend on, have been applied."""
    loader, keys = _located(migrations)
    models = loader.project_state(keys).apps.get_models(include_auto_created=True)
    stored = [model for model in models if model._meta.managed and not model._meta.proxy]
    tables = [Table(model) for model in stored if model._meta.db_table not in EXCLUDED_TABLES]

    apps = {table.model._meta.app_label for table in tables}
    earlier = {parent.key for key in keys for parent in loader.graph.node_map[key].parents if parent.key[0] == key[0]}
    return Schema(
        migrations=tuple(key for key in keys if key[0] in apps and key not in earlier),
        tables=tuple(sorted(tables, key=lambda table: table.name)),
        models=tuple(stored),
    )


def _located(migrations: Iterable[MigrationKey]) -> tuple[MigrationLoader, list[MigrationKey]]:
    """A graph that has this state, and the names that the state goes by in it."""
    loader = MigrationLoader(None)
    keys = {key for key in migrations if key[0] in loader.migrated_apps}
    for key, squash in loader.replacements.items():
        if squash.replaces[-1] in keys:
            keys = keys.difference(squash.replaces) | {key}

    replaced = {key for squash in loader.replacements.values() for key in squash.replaces}
    for key in sorted(keys - loader.disk_migrations.keys()):
        if key in replaced:
            message = _("The migration %(name)s has been squashed away; use a memoryhub that still has it first.")
            raise Unavailable(message % {"name": ".".join(key)})
        raise UnknownMigration(".".join(key))
    if keys & replaced:
        # The state lies in the middle of a squash.
        return MigrationLoader(None, replace_migrations=False), sorted(keys - loader.replacements.keys())
    return loader, sorted(keys)


def latest_schema() -> Schema:
    return schema_at(tuple(MigrationLoader(None).graph.leaf_nodes()))


def whole_schema() -> Schema:
    """The latest, with the tables that a backup leaves out, and the migrations of every app."""
    migrations = tuple(MigrationLoader(None).graph.leaf_nodes())
    models = schema_at(migrations).models
    return Schema(migrations, tuple(sorted(map(Table, models), key=lambda table: table.name)), models)
