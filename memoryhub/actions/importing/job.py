"""The worker's part in an import, and the clearing of what nobody came back for."""

from contextlib import suppress
from functools import partial

from django.db import InterfaceError, OperationalError
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import COMMAND_LINE, Actor
from memoryhub.actions.importing.requests import discard
from memoryhub.actions.importing.running import carry_out, make_preview
from memoryhub.actions.importing.survey import Survey
from memoryhub.actions.importing.turns import Overtaken, turn_of
from memoryhub.actions.importing.undoing import take_back
from memoryhub.actions.importing.uploads import KEEP_FILES, remove_files, remove_leftovers, source_of
from memoryhub.actions.locking import locked
from memoryhub.actions.resuming import member_who_asked
from memoryhub.errors import Paused, Refusal
from memoryhub.models import Import
from memoryhub.queries.imports import options_of


def run_import_job(key: str) -> None:
    run = Import.objects.select_related("workspace").filter(pk=key, state__in=Import.AT_WORK).first()
    if run is not None:
        with translation.override(run.language):
            _attempt(run)


def _attempt(run: Import) -> None:
    try:
        _work_on(run)
    except Overtaken:
        pass
    except Paused:
        raise
    except Refusal as refusal:
        stop_short(run, str(refusal))
    except Exception as error:
        # The job tries again after an outage. Anything else would only fail again, while a person waits.
        if not isinstance(error, OperationalError | InterfaceError):
            stop_short(run, _("It failed unexpectedly. The server's log has the cause."))
        raise


def _work_on(run: Import) -> None:
    asker = partial(whoever_asked, run)
    if run.state == Import.State.UNDOING:
        for _step in take_back(run, asker):
            pass
    elif run.state == Import.State.PREVIEWING:
        make_preview(run, Survey(source_of(run), options_of(run)), actor=asker())
    elif run.uploaded:
        for _omissions in carry_out(run, Survey(source_of(run), options_of(run)), asker):
            pass


def whoever_asked(run: Import) -> Actor:
    """Looked up at every step, so that removing a member stops their import, and a new policy holds at once."""
    if (run.undone_by or run.actor_name) != COMMAND_LINE.name:
        return member_who_asked(run)
    run.workspace.refresh_from_db()
    return access.operator_of(run.workspace)


def stop_short(run: Import, why: str) -> None:
    """Whatever was asked for in the meantime has a job of its own, and goes on."""
    with locked(run.workspace):
        still = Import.objects.filter(pk=run.pk, state__in=Import.AT_WORK, begun_at=run.begun_at).first()
        if still is None:
            return
        still.state = Import.State.UNREADABLE if still.is_unconfirmed else Import.State.STOPPED
        still.error, still.updated_at = why, timezone.now()
        still.save()
        if not still.is_unconfirmed:
            remove_files(still)


def clear_stale_imports() -> None:
    stale = Import.objects.filter(updated_at__lt=timezone.now() - KEEP_FILES).select_related("workspace")
    for run in stale.filter(state__in=Import.UNCONFIRMED):
        with suppress(Overtaken), turn_of(run):
            discard(run, _("Nobody confirmed it in time."))
    for run in stale.filter(state__in=Import.AT_WORK):
        stop_short(run, _("It was interrupted. Import the same files again to add the rest."))
    remove_leftovers()
