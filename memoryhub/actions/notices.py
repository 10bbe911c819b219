from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.locking import locked
from memoryhub.models import Notice, Workspace
from memoryhub.queries.bursts import bursts_since
from memoryhub.queries.drift import agents_with_a_past, drift_of
from memoryhub.vocabulary import Event

DRIFT_PERIOD = timedelta(days=30)
BURST_PERIOD = timedelta(days=1)
# An audit entry is made after the versions that it names, and a period that begins at it would miss them.
BURST_MARGIN = timedelta(minutes=1)


def notice_drift(workspace: Workspace) -> None:
    """At most one notice per agent and period."""
    since = timezone.now() - DRIFT_PERIOD
    for agent_id in agents_with_a_past(workspace):
        recent = workspace.notices.filter(kind=Notice.Kind.DRIFT, subject=agent_id, created_at__gt=since)
        if recent.exists() or not (drift := drift_of(access.operator_of(workspace), agent_id, since)).is_large:
            continue
        with locked(workspace):
            if not recent.exists():
                details = {"since": since.date().isoformat(), "share": round(drift.share, 2)}
                workspace.notices.create(kind=Notice.Kind.DRIFT, subject=agent_id, details=details)


def notice_bursts(workspace: Workspace) -> None:
    """At most one notice per agent and period. By the next period, that burst is part of what is usual."""
    since = timezone.now() - BURST_PERIOD
    recent = workspace.notices.filter(kind=Notice.Kind.BURST, created_at__gt=since)
    for burst in bursts_since(workspace, since, besides=set(recent.values_list("subject", flat=True))):
        with locked(workspace):
            if not recent.filter(subject=burst.agent).exists():
                start = (burst.since - BURST_MARGIN).isoformat(timespec="minutes")
                details = {"since": start, "count": burst.count}
                workspace.notices.create(kind=Notice.Kind.BURST, subject=burst.agent, details=details)


def dismiss_notice(notice_id: UUID, *, actor: Actor) -> None:
    access.require_reviewer(actor)
    with locked(actor.workspace):
        notice = access.get_notice(actor, notice_id)
        if notice.dismissed_at is None:
            notice.dismissed_at = timezone.now()
            notice.save(update_fields=["dismissed_at"])
            audit.record(actor, Event.NOTICE_DISMISSED, workspace=actor.workspace, ids=[notice.id])
