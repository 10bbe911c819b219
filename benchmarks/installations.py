"""Throw-away installations. If MEMORYHUB_DATABASE_URL is set, each has a database of its own on that server."""

import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psycopg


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

    def run(self, *arguments: str) -> Run:
        """Runs `memoryhub` in a process of its own."""
        settings = {"MEMORYHUB_DATA_DIR": str(self.folder), "MEMORYHUB_DATABASE_URL": self.database_url}
        command, started = [sys.executable, "-m", "memoryhub", *arguments], time.monotonic()
        with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True) as process:
            output = process.stdout.read()
            _pid, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"memoryhub {arguments[0]} failed.")
        return Run(output, time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 // 10**6)


@contextmanager
def empty_installation() -> Iterator[Installation]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="memoryhub-benchmark-"))
        if url := os.environ.get("MEMORYHUB_DATABASE_URL", ""):
            name = f"memoryhub_benchmark_{secrets.token_hex(4)}"
            server = stack.enter_context(psycopg.connect(url, autocommit=True))
            server.execute(f"CREATE DATABASE {name}")
            stack.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
            url = urlsplit(url)._replace(path=f"/{name}").geturl()
        installation = Installation(Path(folder), url)
        installation.run("migrate")
        yield installation
