"""Clears erased words out of SQLite's files. docs/forgetting.md says what PostgreSQL's may keep."""

from pathlib import Path

from django.db import connection

from memoryhub.core.sqlite3.gaps import can_clear_gaps, clear_gaps, empty_the_log

# Up to this size, the request that erased waits for it.
QUICK_BYTES = 32 * 1024 * 1024
# SQLite's own rebuilding is the safer way, but it holds writers for about a second for each 100 MB.
REBUILT_BYTES = 256 * 1024 * 1024


def scrub_if_quick() -> None:
    if connection.vendor == "sqlite" and _file_size() <= QUICK_BYTES:
        scrub()


def scrub() -> bool:
    """Says whether it is done. A reader that began before the erasure keeps the old pages alive."""
    if connection.vendor != "sqlite":
        return True
    if _file_size() <= REBUILT_BYTES or not can_clear_gaps(connection):
        return _rebuild()
    return clear_gaps(connection)


def _rebuild() -> bool:
    if not empty_the_log(connection):
        return False
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
    return empty_the_log(connection)


def _file_size() -> int:
    return Path(connection.settings_dict["NAME"]).stat().st_size
