"""Settled stores to measure, on one kind of database."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from benchmarks.installations import Installation, empty_installation
from benchmarks.speed.report import progress
from tests.hub import ROOT

FILLING = "benchmarks.speed.filling"


class Stores(ExitStack):
    """With an empty `server_url`, they are on SQLite."""

    def __init__(self, server_url: str) -> None:
        super().__init__()
        self.server_url = server_url
        self.name = "PostgreSQL" if server_url else "SQLite"
        self._shared: dict[int, Installation] = {}

    def describe(self) -> str:
        if not self.server_url:
            return f"SQLite {sqlite3.sqlite_version}"
        with psycopg.connect(self.server_url) as server:
            names = ("server_version", "fsync", "synchronous_commit", "shared_buffers")
            settings = [f"{name} {server.execute(f'SHOW {name}').fetchone()[0]}" for name in names]
            return f"PostgreSQL: {', '.join(settings)}"

    def shared(self, memories: int) -> Installation:
        """Filled once, and kept for the parts that follow."""
        if memories not in self._shared:
            self._shared[memories] = self.enter_context(self.fresh(memories))
        return self._shared[memories]

    @contextmanager
    def fresh(self, memories: int, checkout: Path = ROOT) -> Iterator[Installation]:
        with empty_installation(self.server_url, checkout) as store:
            progress(f"Filling a store of {memories:,} on {self.name}.")
            store.call(FILLING, f"fill({memories})")
            settle(store)
            yield store


def settle(store: Installation) -> None:
    if store.database_url:
        with store.connect() as database:
            database.execute("VACUUM ANALYZE")
