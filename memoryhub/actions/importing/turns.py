"""Each step of an import takes one turn at the workspace's lock, and first makes sure that it is still wanted."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from memoryhub.actions.pacing import locked_with_rests
from memoryhub.models import Import


class Overtaken(Exception):
    """Meanwhile someone discarded or undid the import, asked for another preview, or took this very step."""


@contextmanager
def turn_of(run: Import) -> Iterator[None]:
    """Saves the import's progress in the same transaction as the step."""
    with locked_with_rests(run.workspace):
        as_left = Import.objects.filter(pk=run.pk, state=run.state, begun_at=run.begun_at, position=run.position)
        if not as_left.exists():
            raise Overtaken
        # An erasure may have cleared them.
        run.refresh_from_db(fields=["name", "options", "report"])
        yield
        run.updated_at = timezone.now()
        run.save()
