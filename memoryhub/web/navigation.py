"""The menu and the notices. A new page is a tab of one of its places."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from memoryhub.backups.alarms import backup_alarms, backup_reminder
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.jobs import workers_are_stalled
from memoryhub.reports.adoption import first_steps_of
from memoryhub.reports.notices import dismiss_notice, open_notices
from memoryhub.review.inbox import Backlog, backlog_of
from memoryhub.web.addresses import address
from memoryhub.web.requests import Request, WorkspaceRequest, in_workspace, usual_workspace

# More would push the page out of sight. Older ones follow as these are dismissed.
NOTICES_SHOWN = 3
# The tabs of a place whose addresses do not begin with its own.
TABS_ELSEWHERE = {"memories": ("map", "archive", "imports", "export"), "agents": ("recall",), "overview": ("audit",)}


@dataclass(frozen=True)
class Entry:
    name: str
    """Of its URL and of its icon."""
    label: str
    url: str


@dataclass(frozen=True)
class Pulse:
    backlog: Backlog
    mark: str
    """Changes whenever the inbox's list would."""


def pulse_of(actor: Actor) -> Pulse:
    backlog = backlog_of(actor)
    newest = backlog.newest.timestamp() if backlog.newest else 0
    return Pulse(backlog, mark=f"{backlog.count}-{newest}-{workers_are_stalled():d}")


def navigation_for(request: Request) -> dict[str, Any]:
    actor = _actor_of(request)
    entries = []
    if actor:
        places = {
            "inbox": _("Inbox"),
            "memories": _("Memories"),
            "agents": _("Agents"),
            "overview": _("Overview"),
            "settings": _("Settings"),
        }
        entries += [Entry(name, label, address(name, actor)) for name, label in places.items()]
    if request.user.is_superuser:
        entries.append(Entry("backups", _("Backups"), reverse("backups")))
    return {
        "actor": actor,
        "entries": entries,
        "current": _current(entries, request, actor),
        "pulse": pulse_of(actor) if actor else None,
        "first_steps": SimpleLazyObject(lambda: first_steps_of(actor.workspace)) if actor else None,
        "alarms": backup_alarms(request.user),
        "reminder": backup_reminder() if request.user.is_superuser else None,
        "notices": open_notices(request.actor, limit=NOTICES_SHOWN) if hasattr(request, "actor") else [],
        "workspaces": access.workspaces_of(request.user),
    }


def _current(entries: list[Entry], request: Request, actor: Actor | None) -> Entry | None:
    for entry in entries:
        tabs = [address(name, actor) for name in TABS_ELSEWHERE.get(entry.name, ())] if actor else []
        if request.get_full_path().startswith((entry.url, *tabs)):
            return entry
    return None


def _actor_of(request: Request) -> Actor | None:
    """Pages that belong to no workspace keep the way back to the usual one."""
    actor: Actor | None = getattr(request, "actor", None)
    if actor is None and (workspace := usual_workspace(request)):
        return access.actor_for_user(request.user, workspace.slug)
    return actor


@require_POST
@in_workspace
def dismiss(request: WorkspaceRequest, notice_id: UUID) -> HttpResponse:
    dismiss_notice(notice_id, actor=request.actor)
    home, page = address("workspace", request.actor), request.POST.get("next", "")
    return redirect(page if page.startswith(home) and page.isprintable() else home)


urlpatterns = [path("<uuid:notice_id>/dismiss/", dismiss, name="dismiss_notice")]
