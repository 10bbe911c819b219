"""A PostgreSQL and a Redis of a test's own, which it may stop and start again."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.hub import eventually


@contextmanager
def reserved_port():
    """Bound and not listening: a server can take it, and nobody else is given it while that server is down."""
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        yield reservation.getsockname()[1]


def succeeds(*command, **options):
    return subprocess.run(command, capture_output=True, check=False, **options).returncode == 0


class Server(ExitStack):
    user = None

    def __init__(self):
        super().__init__()
        self.port = self.enter_context(reserved_port())
        # Not under pytest's folder, which another user cannot enter.
        self.folder = Path(self.enter_context(TemporaryDirectory()))
        self._log = self.enter_context((self.folder / "log").open("a"))

    def start(self):
        self._process = subprocess.Popen(
            self.command, cwd=self.folder, user=self.user, stdout=self._log, stderr=self._log
        )
        self.callback(self.crash)
        eventually(lambda: self._process.poll() is not None or succeeds(*self.probe), seconds=120)
        assert self._process.poll() is None, (self.folder / "log").read_text()
        return self

    def crash(self):
        self._process.send_signal(self.fatal_signal)
        self._process.wait()


class Redis(Server):
    fatal_signal = signal.SIGKILL

    def __init__(self, command=("redis-server", "--save", "")):
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.command = [*command, "--bind", "127.0.0.1", "--port", str(self.port)]
        self.probe = ["redis-cli", "-e", "-h", "127.0.0.1", "-p", str(self.port), "ping"]


class Postgres(Server):
    # It ends every backend without a checkpoint, so the next start is a crash recovery.
    fatal_signal = signal.SIGQUIT

    def __init__(self, owner="postgres", password=""):
        super().__init__()
        if os.geteuid() == 0:
            self.user = "postgres"
            shutil.chown(self.folder, self.user)
        self.url = f"postgres://{owner}@127.0.0.1:{self.port}/postgres"
        self.command = [_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-F"]
        self.probe = [_program("pg_isready"), "-h", "127.0.0.1", "-p", str(self.port)]
        secret = self.folder / "password"
        secret.write_text(password)
        secret.chmod(0o644)
        entry = ["--auth=scram-sha-256", f"--pwfile={secret}"] if password else ["--auth=trust"]
        initdb = [_program("initdb"), "data", "--no-sync", "--locale=C.UTF-8", f"--username={owner}", *entry]
        subprocess.run(initdb, cwd=self.folder, user=self.user, stdout=self._log, check=True)


def _program(name):
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    assert found, f"Install PostgreSQL: {name} is missing."
    return found
