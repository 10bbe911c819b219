"""Imports and undoes in this process, for a command, which reads the files where they lie."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access, limits
from memoryhub.access import Actor
from memoryhub.actions.importing.job import stop_short, whoever_asked
from memoryhub.actions.importing.running import carry_out
from memoryhub.actions.importing.survey import Survey
from memoryhub.actions.importing.turns import Overtaken
from memoryhub.actions.importing.undoing import take_back
from memoryhub.actions.locking import locked
from memoryhub.errors import Outdated, Refusal
from memoryhub.models import Import
from memoryhub.queries.imports import Omission


def begin_import(survey: Survey, *, actor: Actor) -> Import:
    access.require_reviewer(actor)
    with locked(actor.workspace):
        return actor.workspace.imports.create(
            name=survey.path.resolve().name.encode(errors="replace").decode()[: limits.LABEL],
            uploaded=False,
            options=survey.options.model_dump(mode="json"),
            state=Import.State.IMPORTING,
            begun_at=timezone.now(),
            **actor.stamp(),
        )


def import_now(run: Import, survey: Survey) -> Iterator[list[Omission]]:
    with _stopping_short(run):
        try:
            yield from carry_out(run, survey, partial(whoever_asked, run))
        except Overtaken:
            raise Outdated(_("The import was undone or stopped while it ran.")) from None


def undo_now(run: Import) -> Iterator[None]:
    """A worker may take steps of the same undo. They never both take one."""
    while run.state == Import.State.UNDOING:
        with suppress(Overtaken):
            yield from take_back(run, partial(whoever_asked, run))
        run.refresh_from_db()


@contextmanager
def _stopping_short(run: Import) -> Iterator[None]:
    """No worker can go on with it, since none has its files."""
    try:
        yield
    except BaseException as error:
        interrupted = _("It was interrupted. Import the same files again to add the rest.")
        with suppress(Refusal):
            stop_short(run, str(error) if isinstance(error, Refusal) else interrupted)
        raise
