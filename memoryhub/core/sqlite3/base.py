"""Django's SQLite backend, whose writers queue for their turn at a lock file.

SQLite has no queue: a writer that waits only tries again now and then, so a job that writes step after step can keep it
out until it gives up. And before 3.51.3, a checkpoint that begins while another connection commits can take new pages
for copied ones (sqlite.org/wal.html, "The WAL-Reset Bug"). A commit may start a checkpoint after it has let go of
SQLite's own lock, so a turn lasts until that is over.
"""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base
from filelock import FileLock, Timeout

POLL_SECONDS = 0.005
# Nobody writes until the next in line has noticed that its turn has come.
NEXT_POLL_SECONDS = 0.001
_MAY_COMMIT = re.compile(r"\s*(?:INSERT|UPDATE|DELETE|REPLACE|CREATE|ALTER|DROP|VACUUM|PRAGMA wal_checkpoint)", re.I)

_lines: dict[str, threading.Lock] = {}


class Cursor(base.SQLiteCursorWrapper):
    """A statement that returns rows commits only once they have all been read, so `finish` reads them ahead."""

    _read: Iterator[Any] | None = None

    def execute(self, *arguments: Any) -> Any:
        self._read = None
        return super().execute(*arguments)

    def finish(self) -> None:
        self._read = iter(super().fetchall())

    def fetchone(self) -> Any:
        return next(self._read, None) if self._read else super().fetchone()

    def fetchall(self) -> list[Any]:
        return list(self._read) if self._read else super().fetchall()


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(self._in_turn)
        self._turn = ExitStack()
        self._keeps_turn = False

    @contextmanager
    def one_turn(self) -> Iterator[None]:
        """Lets no other writer in between the block's statements."""
        self._take_turn()
        with self._ending_turn():
            self._keeps_turn = True
            try:
                yield
            finally:
                self._keeps_turn = False

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=Cursor)

    def _start_transaction_under_autocommit(self) -> None:
        self._take_turn()
        with self._ending_turn():
            super()._start_transaction_under_autocommit()  # type: ignore[misc]

    def _commit(self) -> None:
        with self._ending_turn():
            super()._commit()  # type: ignore[misc]

    def _rollback(self) -> None:
        with self._ending_turn():
            super()._rollback()  # type: ignore[misc]

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._turn.close()

    def _in_turn(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        """Outside a transaction, each statement commits by itself."""
        if self.connection.in_transaction or not _MAY_COMMIT.match(sql):
            return execute(sql, *arguments)
        self._take_turn()
        with self._ending_turn():
            cursor = execute(sql, *arguments)
            cursor.finish()
        return cursor

    def _take_turn(self) -> None:
        """Only the next in line may take it. Whoever has just had a turn so comes after one who was waiting."""
        options = self.settings_dict["OPTIONS"]
        # With an exclusive lock, it has its file to itself.
        if self._keeps_turn or "locking_mode=EXCLUSIVE" in options.get("init_command", ""):
            return
        name, deadline = str(self.settings_dict["NAME"]), monotonic() + options.get("timeout", 5)

        def left() -> float:
            return float(max(deadline - monotonic(), 0))

        try:
            with _first_of_this_process(name, left()), FileLock(f"{name}-next").acquire(left(), POLL_SECONDS):
                writer = FileLock(f"{name}-writer", thread_local=False)
                self._turn.enter_context(writer.acquire(left(), NEXT_POLL_SECONDS))
        except Timeout:
            raise OperationalError("database is locked") from None
        except OSError as error:
            raise OperationalError(f"cannot lock the database: {error.strerror}") from error

    @contextmanager
    def _ending_turn(self) -> Iterator[None]:
        """Unless a transaction is still open afterwards."""
        try:
            yield
        finally:
            if not (self.connection.in_transaction or self._keeps_turn):
                self._turn.close()


@contextmanager
def _first_of_this_process(name: str, timeout: float) -> Iterator[None]:
    """Its other writers sleep. If each polled the files, they would slow the one whose turn it is."""
    line = _lines.setdefault(name, threading.Lock())
    if not line.acquire(timeout=timeout):
        raise Timeout(name)
    try:
        yield
    finally:
        line.release()
