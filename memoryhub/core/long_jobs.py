"""Long work that a person asked for. A job takes it step by step, and lets other writers in between."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from time import monotonic, sleep
from typing import TypeVar

from django.db import connection
from django.db.models import Q
from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.locks import locked
from memoryhub.errors import Invalid, NotFound, Outdated, Paused, Refusal
from memoryhub.models import AuditEntry, Batch, Import, User, Withdrawal, Workspace
from memoryhub.vocabulary import Event

Work = Batch | Import | Withdrawal
Bulk = TypeVar("Bulk", Batch, Withdrawal)
# SQLite's queue lets a waiting writer in after each step. In a rest, many get in.
REST_SECONDS = 0.11
STRETCH_SECONDS = 0.6


class _Pace(threading.local):
    rested_at = released_at = 0.0


_pace = _Pace()


def work_through(work: Bulk, take_step: Callable[[Bulk, Actor], None], *, progress: Sequence[str]) -> None:
    """Each step has a turn at the lock. `progress` names the fields that an undo or another worker may change."""
    while work.is_running:
        with locked_with_rests(work.workspace):
            work.refresh_from_db(fields=progress)
            if work.is_running:
                if not work.undone_by:
                    refuse_after_a_restore(work)
                take_step(work, member_who_asked(work))


@contextmanager
def stopping_if_refused(work: Bulk, stop: Callable[[Bulk], None]) -> Iterator[None]:
    """A pause is left to the job, which tries again."""
    try:
        yield
    except Paused:
        raise
    except Refusal as refusal:
        refused_state = work.state
        with locked(work.workspace):
            work.refresh_from_db()
            # An undo that was asked for in the meantime has a job of its own, and goes on.
            if work.state == refused_state:
                work.error = str(refusal)
                stop(work)


def member_who_asked(work: Work) -> Actor:
    """For the work, or for its undo. Removing that member stops it."""
    name, needs_admin = work.undone_by or work.actor_name, isinstance(work, Withdrawal)
    if user := User.objects.filter(username=name, is_active=True).first():
        with suppress(NotFound):
            actor = access.actor_for_user(user, work.workspace_id)
            if actor.is_admin if needs_admin else actor.can_review:
                return actor if work.undone_by else replace(actor, token_id=work.token_id)
    if needs_admin:
        raise Invalid(_("It was stopped, because %(name)s is no longer an admin here.") % {"name": name})
    raise Invalid(_("It was stopped, because %(name)s is no longer a reviewer here.") % {"name": name})


def refuse_after_a_restore(work: Work) -> None:
    """Whoever restored asked for the data as it was, and not for that with the rest of this work on top."""
    # An import can be confirmed hours after its upload.
    since = work.begun_at if isinstance(work, Import) else work.created_at
    here = Q(workspace=work.workspace_id) | Q(workspace=None)
    if restore := AuditEntry.objects.filter(here, event=Event.BACKUP_RESTORED, created_at__gt=since).first():
        raise Outdated(_("%(actor)s restored a backup.") % {"actor": restore.actor_name})


@contextmanager
def locked_with_rests(workspace: Workspace, *, stretch: float = STRETCH_SECONDS) -> Iterator[None]:
    """Leaves the lock alone for a whole rest after each stretch. Time spent on other things counts as rest."""
    now = monotonic()
    owed = REST_SECONDS - (now - _pace.released_at)
    if owed <= 0 or now - _pace.rested_at > stretch:
        if owed > 0 and connection.vendor == "sqlite":
            sleep(owed)
        _pace.rested_at = monotonic()
    with locked(workspace):
        yield
    _pace.released_at = monotonic()
