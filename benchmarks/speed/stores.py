"""Settled stores to measure, on one kind of database."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psycopg

from benchmarks.installations import Installation, empty_installation
from benchmarks.speed.report import progress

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
            found = server.execute("SELECT default_version FROM pg_available_extensions WHERE name = 'vector'")
            return f"PostgreSQL: {', '.join(settings)}, pgvector {(found.fetchone() or ['not installed'])[0]}"

    def shared(self, memories: int) -> Installation:
        """Filled once, and kept for the parts that follow."""
        if memories not in self._shared:
            self._shared[memories] = self.enter_context(self.fresh(memories))
        return self._shared[memories]

    @contextmanager
    def fresh(self, memories: int) -> Iterator[Installation]:
        with empty_installation(self.server_url) as store:
            progress(f"Filling a store of {memories:,} on {self.name}.")
            store.call(FILLING, f"fill({memories})")
            settle(store)
            yield store


def settle(store: Installation) -> None:
    store.run("scan", "--index-only")
    if store.database_url:
        with store.connect() as database:
            database.execute("VACUUM ANALYZE")


def has_pgvector_index(store: Installation) -> bool:
    if not store.database_url:
        return False
    with store.connect() as database:
        return bool(database.execute("SELECT 1 FROM pg_indexes WHERE indexdef ~ 'USING (hnsw|ivfflat)'").fetchall())
