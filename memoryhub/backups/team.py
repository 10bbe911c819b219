"""Members, agents and the backup plan: what a backup says of them, and how a restore brings them back.

Memberships come from the audit log, which a restore never rewinds. So whoever was removed after a backup stays out,
and a backup of format 1, which has no `Team`, brings its members back too.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID
from zoneinfo import available_timezones

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memoryhub.backups.file_format import BadBackup
from memoryhub.backups.tables import Schema
from memoryhub.core import audit
from memoryhub.core.access import Author
from memoryhub.models import Agent, AuditEntry, Backup, BackupPlan, Membership, User, Workspace
from memoryhub.schemas.team import PlanChoices, Profile, Team
from memoryhub.vocabulary import ActorKind, Event, Role

RESTORE = Author(kind=ActorKind.SYSTEM, name="memoryhub")
MEMBER_EVENTS = (Event.MEMBER_ADDED, Event.MEMBER_ROLE_CHANGED, Event.MEMBER_REMOVED)
RANKS = list(Role)


def read_team(schema: Schema) -> Team:
    """From the default database, which before a migration has an older schema."""
    models = {model._meta.db_table: model for model in schema.models}

    def rows_of(model: type[User | Agent | BackupPlan]) -> Iterable[dict[str, Any]]:
        then = models.get(model._meta.db_table)
        return then._base_manager.order_by("pk").values() if then else ()

    agents = defaultdict(list)
    for agent in rows_of(Agent):
        agents[agent["workspace_id"]].append(agent["name"])
    return Team(
        profiles=tuple(map(Profile.model_validate, rows_of(User))),
        agents={slug: tuple(names) for slug, names in agents.items()},
        plan=next(map(PlanChoices.model_validate, rows_of(BackupPlan)), None),
    )


@transaction.atomic
def bring_back_team(team: Team | None, *, snapshot_at: datetime, slug: str = "", author: Author = RESTORE) -> None:
    """Call it once the backup's audit log is loaded. With a slug, it is only that workspace's team."""
    workspaces = Workspace.objects.filter(slug=slug) if slug else Workspace.objects.all()
    team = team or Team(agents=_agents_in_history())
    accounts = _Accounts(team.profiles)
    standings = _standings_in(workspaces)
    _bring_back_members(standings, accounts)
    _bring_back_owner(snapshot_at, workspaces, standings, accounts, author)
    agents = [Agent(workspace=one, name=name) for one in workspaces for name in team.agents.get(one.slug, ())]
    Agent.objects.bulk_create(agents, ignore_conflicts=True)
    if team.plan and not slug and not Backup.objects.filter(snapshot_at=snapshot_at).exists():
        _bring_back_plan(team.plan)


class _Accounts:
    """History names people by value, so an account with the same name is the same person."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        self._profiles = {profile.username: profile for profile in profiles}
        self._users = {user.username.casefold(): user for user in User.objects.all()}

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._users

    def get_or_create(self, name: str) -> User:
        if name not in self:
            profile = self._profiles.get(name) or Profile(username=name)
            user = User(**profile.model_dump(), password=make_password(None))
            # An identity provider may have given any address, and none is needed to come back.
            _check(user, exclude=["email"])
            user.save()
            self._users[name.casefold()] = user
        return self._users[name.casefold()]


@dataclass(frozen=True)
class _Standing:
    membership_id: UUID
    name: str
    role: Role | None
    """None once the member is removed."""


Standings = dict[tuple[str, str], _Standing]
"""By workspace and case-folded name."""


def _standings_in(workspaces: QuerySet[Workspace]) -> Standings:
    entries = AuditEntry.objects.filter(workspace__in=workspaces, event__in=MEMBER_EVENTS).order_by("created_at", "id")
    changes = [entry for entry in entries if len(entry.ids) >= 3]
    # A removal is final whatever the clock said, since rejoining makes another membership.
    ended = {entry.ids[0] for entry in changes if entry.event == Event.MEMBER_REMOVED}
    standings = {}
    for entry in changes:
        key, name, role = entry.ids[:3]
        standing = _Standing(UUID(key), name, None if key in ended else Role(role))
        standings[str(entry.workspace_id), name.casefold()] = standing
    return standings


def _bring_back_members(standings: Standings, accounts: _Accounts) -> None:
    """A present member can lose rights by this, as when a newer backup follows an older one, but never gains any."""
    present = {
        (one.workspace_id, one.user.username.casefold()): one for one in Membership.objects.select_related("user")
    }
    for (slug, name), standing in standings.items():
        membership = present.get((slug, name))
        if membership is None and standing.role:
            user = accounts.get_or_create(standing.name)
            Membership.objects.create(id=standing.membership_id, workspace_id=slug, user=user, role=standing.role)
        elif membership is None or membership.id != standing.membership_id:
            continue
        elif standing.role is None:
            membership.delete()
        elif RANKS.index(standing.role) < RANKS.index(Role(membership.role)):
            membership.role = standing.role
            membership.save(update_fields=["role"])


def _bring_back_owner(
    snapshot_at: datetime, workspaces: QuerySet[Workspace], standings: Standings, accounts: _Accounts, author: Author
) -> None:
    """An installation has one owner. If it has one already, the backup's stays an admin of the backup's workspaces."""
    made = AuditEntry.objects.filter(event=Event.OWNER_CREATED, created_at__lte=snapshot_at).order_by("created_at")
    if not (entry := made.last()):
        return
    name = entry.actor_name
    if not User.objects.filter(is_superuser=True).exists():
        User.objects.filter(pk=accounts.get_or_create(name).pk).update(is_superuser=True)
    elif not accounts.get_or_create(name).is_superuser:
        for workspace in workspaces.filter(created_at__lte=snapshot_at):
            if (workspace.slug, name.casefold()) not in standings:
                user = accounts.get_or_create(name)
                membership, _created = workspace.memberships.get_or_create(user=user, defaults={"role": Role.ADMIN})
                audit.record(author, Event.MEMBER_ADDED, workspace=workspace, ids=audit.audit_ids_of(membership))


def _agents_in_history() -> dict[str, tuple[str, ...]]:
    agents = defaultdict(list)
    entries = AuditEntry.objects.filter(actor_kind=ActorKind.AGENT, workspace__isnull=False)
    for slug, name in entries.values_list("workspace", "actor_name").distinct():
        agents[slug].append(name)
    return {slug: tuple(names) for slug, names in agents.items()}


def _bring_back_plan(choices: PlanChoices) -> None:
    """What the owner has already chosen here stays."""
    plan, defaults = BackupPlan.objects.select_for_update().get_or_create(pk=1)[0], BackupPlan()
    for name, value in choices.model_dump(exclude_none=True).items():
        if getattr(plan, name) == getattr(defaults, name):
            setattr(plan, name, value)
    if plan.time_zone not in available_timezones():
        plan.time_zone = defaults.time_zone
    _check(plan)
    plan.next_at = None
    plan.save()


def _check(row: User | BackupPlan, exclude: Collection[str] = ()) -> None:
    try:
        row.clean_fields(exclude)
    except ValidationError as error:
        message = _("The backup is damaged: its team or plan has a bad %(fields)s.")
        raise BadBackup(message % {"fields": ", ".join(error.message_dict)}) from error
