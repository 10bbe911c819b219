from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error as DatabaseError

from memoryhub.errors import Unavailable


@contextmanager
def explained(what_failed: str) -> Iterator[None]:
    """Turns trouble with a disk or a database into a refusal of one line."""
    try:
        yield
    except (OSError, DatabaseError) as error:
        raise Unavailable(f"{what_failed}: {cause_of(error)}.") from error


def cause_of(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    # The later lines of a PostgreSQL error quote the row, which is private.
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
