"""Throw-away installations. If MEMORYHUB_DATABASE_URL is set, each has a database of its own on that server."""

import os
import secrets
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from benchmarks.processes import megabytes
from tests.hub import ROOT, Hub

POLL_SECONDS = 0.02

Database = sqlite3.Connection | psycopg.Connection


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: int

    def __str__(self) -> str:
        return f"{self.seconds:7.1f} s {self.cpu_seconds:7.1f} s of CPU {self.megabytes:5} MB"


@dataclass(frozen=True)
class Installation:
    folder: Path
    database_url: str
    checkout: Path = ROOT
    """Whose code runs it."""

    @property
    def settings(self) -> dict[str, str]:
        where = {"MEMORYHUB_DATA_DIR": str(self.folder), "MEMORYHUB_DATABASE_URL": self.database_url}
        return where | {"PYTHONPATH": str(self.checkout)}

    @property
    def command(self) -> tuple[str, str]:
        return sys.executable, str(self.checkout / "manage.py")

    def run(self, *arguments: str) -> Run:
        """Runs `memoryhub` in a process of its own."""
        command, started = [*self.command, *arguments], time.monotonic()
        # The peak that `wait4` gives is never below that of this process, from which the other was forked.
        peak = 0
        with (
            tempfile.TemporaryFile("w+") as output,
            subprocess.Popen(command, env=os.environ | self.settings, stdout=output) as process,
        ):
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                with suppress(StopIteration):
                    peak = megabytes(process.pid, "VmHWM")
                time.sleep(POLL_SECONDS)
            _pid, status, usage = ended
            if status:
                sys.exit(f"memoryhub {arguments[0]} failed.")
            output.seek(0)
            return Run(output.read(), time.monotonic() - started, usage.ru_utime + usage.ru_stime, peak)

    def call(self, module: str, call: str) -> str:
        """Calls a function that needs Django, in a process of its own, and returns what it prints."""
        return self.run("shell", "--no-imports", "-c", f"from {module} import *; {call}").output

    @contextmanager
    def serving(self, **settings: str) -> Iterator[Hub]:
        """`serve`, running the jobs itself."""
        settings |= self.settings | {"MEMORYHUB_REDIS_URL": ""}
        with (
            tempfile.TemporaryDirectory(prefix="memoryhub-benchmark-") as logs,
            Hub(Path(logs), self.command, **settings) as hub,
        ):
            yield hub.serve()

    def connect(self) -> closing[Database]:
        if self.database_url:
            return closing(psycopg.connect(self.database_url, autocommit=True))
        return closing(sqlite3.connect(self.folder / "memoryhub.sqlite3", timeout=60))


def count_rows(database: Database, table: str, condition: str = "true") -> int:
    return database.execute(f"SELECT count(*) FROM memoryhub_{table} WHERE {condition}").fetchall()[0][0]


def waiting(database: Database, lines: tuple[str, ...] = ("embedding", "comparison", "judging")) -> int:
    """The entries in these lines. Each line is counted alone, so that its own index serves."""
    counts = " + ".join(f"(SELECT count(*) FROM memoryhub_searchentry WHERE awaits_{line})" for line in lines)
    return database.execute(f"SELECT {counts}").fetchall()[0][0]


@contextmanager
def empty_installation(server_url: str | None = None, checkout: Path = ROOT) -> Iterator[Installation]:
    """An empty `server_url` means SQLite, whatever the environment says."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="memoryhub-benchmark-"))
        if url := os.environ.get("MEMORYHUB_DATABASE_URL", "") if server_url is None else server_url:
            name = f"memoryhub_benchmark_{secrets.token_hex(4)}"
            server = stack.enter_context(psycopg.connect(url, autocommit=True))
            server.execute(f"CREATE DATABASE {name}")
            stack.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
            url = urlsplit(url)._replace(path=f"/{name}").geturl()
        installation = Installation(Path(folder), url, checkout)
        installation.run("migrate")
        yield installation
