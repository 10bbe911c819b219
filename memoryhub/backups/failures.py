"""Errors of disks and databases, in words that quote no memory."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error as DatabaseError
from django.utils.translation import gettext as _

from memoryhub.errors import Refusal, Unavailable


@contextmanager
def explained(what_failed: str) -> Iterator[None]:
    """Turns trouble with a disk or a database into a refusal of one line."""
    try:
        yield
    except (OSError, DatabaseError) as error:
        raise Unavailable(_("%(what)s: %(cause)s.") % {"what": what_failed, "cause": cause_of(error)}) from error


def message_of(error: Exception) -> str:
    """For the catalogue. Of an unexpected error only the class: its message can quote a memory."""
    if isinstance(error, Refusal):
        return str(error)
    return cause_of(error) if isinstance(error, OSError | DatabaseError) else type(error).__name__


def cause_of(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    # The later lines of a PostgreSQL error quote the row, which is private.
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
