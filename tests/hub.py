"""A whole installation in real processes, with a data folder and, on PostgreSQL, a database of its own."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from filelock import FileLock

ROOT = Path(__file__).resolve().parent.parent
MANAGE = (sys.executable, str(ROOT / "manage.py"))
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
TEMPLATES = ROOT / ".pytest_cache" / "migrated"


def schema_digest():
    """It changes with a migration or a pinned library."""
    inputs = [*sorted(ROOT.glob("memoryhub/migrations/*.py")), ROOT / "deploy/constraints.txt"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()[:32]


def eventually(check, seconds=60):
    """Returns the first true answer. The deadline only stops a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (answer := check()):
        assert time.monotonic() < deadline, "Gave up waiting."
        time.sleep(0.1)
    return answer


class Hub(ExitStack):
    def __init__(self, folder, command=MANAGE, **variables):
        """A database or a Redis that is named in `variables` is the test's own, and is used as it is."""
        super().__init__()
        self.folder, self.command = folder, command
        self.data = folder / "data"
        self.env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.env["MEMORYHUB_DATA_DIR"] = str(self.data)
        self.skips_migrating = command == MANAGE and "MEMORYHUB_DATABASE_URL" not in variables
        """Migrating takes seconds, so a first `serve` or `token` starts from a copy of a migrated database."""
        self._database = None
        if "MEMORYHUB_DATABASE_URL" not in variables and (server := self.env.get("MEMORYHUB_DATABASE_URL")):
            self.env["MEMORYHUB_DATABASE_URL"] = self._new_database(server)
        if broker := self.env.get("MEMORYHUB_REDIS_URL"):
            # Tests that run side by side must not take each other's messages.
            number = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
            self.env["MEMORYHUB_REDIS_URL"] = urlsplit(broker)._replace(path=f"/{number}").geturl()
        self.env |= variables

    def _new_database(self, server):
        self._database = name = f"hub_{uuid.uuid4().hex}"
        self._admin = self.enter_context(psycopg.connect(server, autocommit=True))
        self._admin.execute(f"CREATE DATABASE {name}")
        self.callback(self._admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
        self._own_url = urlsplit(server)._replace(path=f"/{name}").geturl()
        return self._own_url

    def _before(self, arguments, env):
        is_first, self.skips_migrating = self.skips_migrating, False
        if not is_first or arguments[:1] not in (("serve",), ("token",)) or env or self.data.exists():
            return
        TEMPLATES.mkdir(parents=True, exist_ok=True)
        with FileLock(TEMPLATES / "lock"):
            if not self.env.get("MEMORYHUB_DATABASE_URL"):
                self._copy_sqlite_template()
            elif self._database and self.env["MEMORYHUB_DATABASE_URL"] == self._own_url:
                self._copy_postgresql_template()

    def _copy_sqlite_template(self):
        template, own = TEMPLATES / schema_digest(), self.data / "memoryhub.sqlite3"
        if template.exists():
            self.data.mkdir(0o700)
            shutil.copy(template, own)
        else:
            self.run("migrate")
            shutil.copy(own, template)

    def _copy_postgresql_template(self):
        template = f"hub_template_{schema_digest()}"
        if self._admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [template]).fetchone():
            self._admin.execute(f"DROP DATABASE {self._database}")
            self._admin.execute(f"CREATE DATABASE {self._database} TEMPLATE {template}")
        else:
            self.run("migrate")
            self._admin.execute(f"CREATE DATABASE {template} TEMPLATE {self._database}")

    def attempt(self, *arguments, **env):
        self._before(arguments, env)
        command = [*self.command, *map(str, arguments)]
        options = {"cwd": self.folder, "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(command, env=self.env | env, timeout=300, check=False, **options)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def start(self, *arguments, name=None, **env):
        self._before(arguments, env)
        log = self.enter_context((self.folder / f"{name or arguments[0]}.log").open("w"))
        options = {"cwd": self.folder, "stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        process = subprocess.Popen([*self.command, *arguments], env=self.env | env, **options)
        self.callback(_stop, process)
        return process

    def output(self, name="serve"):
        return (self.folder / f"{name}.log").read_text()

    def serve(self, *options):
        """Starts the server and, if there is a Redis, Celery's worker and clock."""
        self.server = self.start("serve", "--port", "0", *options)
        eventually(lambda: "memoryhub is at" in self.output() or self.server.poll() is not None)
        assert self.server.poll() is None, self.output()
        self.url = re.search(r"memoryhub is at (\S+)/", self.output())[1]
        assert urlsplit(self.url).hostname in ("127.0.0.1", "localhost"), "MEMORYHUB_URL must name this server."
        assert self.fetch("/healthz")[0] == 200
        if self.env.get("MEMORYHUB_REDIS_URL"):
            self.start("worker")
            self.start("beat")
        return self

    @property
    def setup_link(self):
        return re.search(r"\S+/setup/\S+", self.output())[0]

    @property
    def demo_token(self):
        return re.search(r"TOKEN=(\S+)", self.output())[1]

    def token(self, *holder, workspace="Harbour"):
        return self.run("token", "create", "--workspace", workspace, *holder)

    def fetch(self, path, data=None, method=None, **headers):
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        try:
            response = OPENER.open(request, timeout=60)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.read()

    def api(self, token, method, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        status, answer = self.fetch(f"/api/v1{path}", data, method, Authorization=f"Bearer {token}")
        assert status < 300, answer
        return json.loads(answer or "null")


def _stop(process):
    process.terminate()
    try:
        process.wait(30)
    finally:
        process.kill()
