"""Zeroes the unused middle of SQLite's pages, in the file itself (sqlite.org/fileformat2.html, "B-tree Pages").

`secure_delete` zeroes a row that is freed, but not the copies that moving it between pages left in their gaps. In SQL
only `VACUUM` reaches those, and it keeps writers out for as long as it takes to rewrite the whole file.
"""

import os
import sqlite3
import struct
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, cast

from django.db.backends.base.base import BaseDatabaseWrapper

from memoryhub.core.sqlite3.base import DatabaseWrapper

# By a b-tree page's first byte. In other pages, that is the highest byte of a page number, or zero.
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
_FIRST_MISTAKABLE_PAGE = min(_HEADER_BYTES) << 24
_CELLS_AND_CONTENT = struct.Struct(">3xHH")
_POINTER_BYTES = 2
_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
# SQLite keeps its locks in the page at this offset, which Windows lets nobody read.
_LOCK_BYTE = 1 << 30
# Writers wait while a checkpoint does.
CHECKPOINT_PATIENCE_MS = 500


def can_clear_gaps(database: BaseDatabaseWrapper) -> bool:
    """A page's first byte does not tell its kind above 137 GB, nor among the maps that `auto_vacuum` adds."""
    is_plain = not _pragma(database, "auto_vacuum") and _pragma(database, "page_count") < _FIRST_MISTAKABLE_PAGE
    return is_plain and _pragma(database, "journal_mode") == "wal"


def clear_gaps(database: BaseDatabaseWrapper) -> bool:
    """False if another reader keeps the log from being emptied.

    While a reader holds the snapshot of an empty log, SQLite leaves the file alone, and writers go on in the log. The
    pages that they wrote may have brought a gap along from anywhere, so those are cleared last, in one short turn.
    Readers make no use of the bytes that change.
    """
    path, page_size = Path(database.settings_dict["NAME"]), _pragma(database, "page_size")
    log = Path(f"{path.resolve()}-wal")
    # A connection of its own, whose cache ends with it.
    with closing(cast(DatabaseWrapper, database.copy())) as own, own.cursor() as cursor:
        with own.one_turn():
            if not empty_the_log(own):
                return False
            reader = sqlite3.connect(path, isolation_level=None)
            reader.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
            # Another program takes no turns, and may have written meanwhile.
            is_whole = not log.stat().st_size
        with closing(reader):
            if not is_whole:
                return False
            _zero_gaps(path, range(1, path.stat().st_size // page_size + 1), page_size)
            with own.one_turn():
                written = _pages_in(log, page_size)
                reader.rollback()
                if not empty_the_log(own):
                    return False
                cursor.execute("BEGIN IMMEDIATE")
                if log.stat().st_size:
                    return False
                _zero_gaps(path, written, page_size)
                # Any commit makes other connections drop their cached pages, which they would write back as they were.
                cursor.execute(f"PRAGMA user_version={_pragma(own, 'user_version')}")
                cursor.execute("COMMIT")
    return True


def empty_the_log(database: BaseDatabaseWrapper) -> bool:
    """False if a reader still needs it."""
    usual = _pragma(database, "busy_timeout")
    _pragma(database, f"busy_timeout={CHECKPOINT_PATIENCE_MS}")
    try:
        return not _pragma(database, "wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(database, f"busy_timeout={usual}")


def _pragma(database: BaseDatabaseWrapper, name: str) -> Any:
    with database.cursor() as cursor:
        return cursor.execute(f"PRAGMA {name}").fetchone()[0]


def _pages_in(log: Path, page_size: int) -> set[int]:
    """Each frame begins with its page's number."""
    numbers = set()
    with log.open("rb") as file:
        for offset in range(_LOG_HEADER_BYTES, log.stat().st_size, _FRAME_HEADER_BYTES + page_size):
            file.seek(offset)
            numbers.add(int.from_bytes(file.read(4)))
    return numbers


def _zero_gaps(path: Path, pages: Iterable[int], page_size: int) -> None:
    """The first page has only the file's header and the schema."""
    status = path.stat()
    with open(_descriptor(path, status.st_ino), "r+b", buffering=0, closefd=False) as file:
        for offset in ((number - 1) * page_size for number in pages):
            if offset == _LOCK_BYTE or not 0 < offset < status.st_size:
                continue
            file.seek(offset)
            page = file.read(page_size)
            gap = _gap_in(page)
            if page.count(0, gap.start, gap.stop) < len(gap):
                file.seek(offset + gap.start)
                file.write(bytes(len(gap)))
        os.fsync(file.fileno())


def _gap_in(page: bytes) -> range:
    """From the end of the pointers to the cells that they point at."""
    if page[0] not in _HEADER_BYTES:
        return range(0)
    cells, content = _CELLS_AND_CONTENT.unpack_from(page)
    # Zero stands for 65,536.
    end = content or 1 << 16
    return range(_HEADER_BYTES[page[0]] + cells * _POINTER_BYTES, end) if end <= len(page) else range(0)


@cache
def _descriptor(path: Path, _inode: int) -> int:
    """Never closed: that would cancel every lock that SQLite holds on the file in this process, by POSIX's rules."""
    return os.open(path, os.O_RDWR | getattr(os, "O_BINARY", 0))
