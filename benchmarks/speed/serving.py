"""A real `serve` on a store, and ways to tell when its background work is done."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from benchmarks.installations import Database, Installation, count_rows, waiting
from benchmarks.processes import resident_megabytes
from benchmarks.speed.client import Client
from benchmarks.speed.plan import AGENT, WORKSPACE
from tests.hub import Hub

POLL_SECONDS = 0.05
PATIENCE_SECONDS = 1800
# The clock looks for due schedules once a second.
QUIET_SECONDS = 1.5


@dataclass(frozen=True)
class Server:
    hub: Hub
    database: Database
    token: str
    client: Client

    @property
    def megabytes(self) -> int:
        return resident_megabytes(self.hub.server.pid)

    def count(self, table: str, condition: str = "true") -> int:
        return count_rows(self.database, table, condition)

    def wait_until(self, is_done: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_done():
            if self.hub.server.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"The server did not finish its work. Its log:\n{self.hub.output()}")
            time.sleep(POLL_SECONDS)

    def wait_until_idle(self) -> None:
        while True:
            self.wait_until(self._is_idle)
            time.sleep(QUIET_SECONDS)
            if self._is_idle():
                return

    def _is_idle(self) -> bool:
        under_way = f"state = 'running' OR (state = 'queued' AND run_after <= {_now()})"
        return not waiting(self.database) and not self.count("job", under_way)


@contextmanager
def idle_server(store: Installation, **settings: str) -> Iterator[Server]:
    """It has answered no recall yet, and has done the jobs that it starts with."""
    token, started = store.run("token", "create", "--workspace", WORKSPACE, "--agent", AGENT).output.strip(), _now()
    with store.serving(**settings) as hub, store.connect() as database, closing(Client(hub.url, token)) as client:
        server = Server(hub, database, token, client)
        server.wait_until(lambda: server.count("job", f"kind = 'models' AND finished_at > {started}"))
        server.wait_until_idle()
        yield server


def _now() -> str:
    """As SQL that both databases take."""
    return f"'{datetime.now(UTC).isoformat(' ')}'"
