"""Two web processes, two workers and two beats, on a PostgreSQL and a Redis of their own."""

import json
import random
import re
import urllib.error
import urllib.request
from contextlib import closing, contextmanager

import psycopg
import redis

from memoryhub.models import Job
from tests.crash.servers import Postgres, Redis, reserved_port
from tests.hub import OPENER, Hub, eventually
from tests.loopback import serving

WEBS, WORKERS, BEATS = ("web-1", "web-2"), ("worker-1", "worker-2"), ("beat-1", "beat-2")
WORKSPACES = ("harbour", "orchard")
MAKE_TOKENS = f"""
from django.core.management import call_command
for workspace in {WORKSPACES}:
    call_command("token", "create", "--workspace", workspace, "--agent", "scribe")
    call_command("token", "create", "--workspace", workspace, "--member", "ann", "--role", "reviewer")
"""
# Several leases long, on a machine that is busy with other things.
PATIENCE = 240


def embed(request):
    """Texts mean the same if they have the same letters, so a word written backwards is found only by its vector."""
    dice = [random.Random("".join(sorted(text))) for text in request.body["input"]]
    return 200, {"data": [{"embedding": [die.gauss(0, 1) for _ in range(384)]} for die in dice]}


@contextmanager
def running_cluster(folder):
    with Postgres() as postgres, Redis() as broker, serving(embed) as embedder:
        variables = {
            "MEMORYHUB_DATABASE_URL": postgres.start().url,
            "MEMORYHUB_REDIS_URL": broker.start().url,
            "MEMORYHUB_ENDPOINT_URL": embedder.url,
            "MEMORYHUB_ENDPOINT_EMBEDDING_MODEL": "letters",
        }
        with Hub(folder, **variables) as hub:
            cluster = Cluster(hub, postgres, broker)
            yield cluster
            for name in list(cluster.processes):
                cluster.kill(name)


class Cluster:
    def __init__(self, hub, postgres, broker):
        self.hub, self.postgres, self.broker = hub, postgres, broker
        self.ports = {name: hub.enter_context(reserved_port()) for name in WEBS}
        self.processes = {}
        self.connect()
        # All at once on an empty database, as on a first deployment.
        for name in (*WEBS, *WORKERS, *BEATS):
            self.start(name)
        tokens = hub.run("shell", "--no-imports", "--command", MAKE_TOKENS).split()
        self.agents = dict(zip(WORKSPACES, tokens[::2], strict=True))
        self.reviewers = dict(zip(WORKSPACES, tokens[1::2], strict=True))
        self.wait_until_whole()
        self.wait_for(lambda: self.rows("SELECT 1 FROM memoryhub_job WHERE kind = 'backup'"))
        self.wait_until_idle()

    def connect(self):
        self._database = self.hub.enter_context(closing(psycopg.connect(self.postgres.url, autocommit=True)))

    def start(self, name):
        arguments = ["serve", "--port", str(self.ports[name])] if name in WEBS else [name.partition("-")[0]]
        # PostgreSQL then knows each connection by its process's name.
        self.processes[name] = self.hub.start(*arguments, name=name, PGAPPNAME=name)

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def wait_for(self, check):
        """Fails at once if a process ends that the test did not kill."""

        def checked():
            for name, process in self.processes.items():
                assert process.poll() is None, f"{name} ended:\n{self.hub.output(name)}"
            return check()

        return eventually(checked, PATIENCE)

    def wait_until_whole(self):
        for name in self.processes:
            self.wait_for(lambda name=name: re.search("memoryhub is at|is starting", self.hub.output(name)))

    def wait_until_idle(self):
        self.wait_for(lambda: not self.rows("SELECT 1 FROM memoryhub_job WHERE finished_at IS NULL"))
        assert self.rows("SELECT kind, error FROM memoryhub_job WHERE state = %s", Job.State.FAILED.value) == []

    def wait_for_both_beats(self):
        """Until each has sent another tick. A message names the process that sent it."""
        silent = {f"gen{self.processes[name].pid}@" for name in BEATS}
        with redis.Redis.from_url(self.broker.url, socket_timeout=PATIENCE) as client, client.monitor() as monitor:

            def all_were_heard():
                while monitor.connection.can_read():
                    if (command := monitor.next_command()["command"]).startswith("LPUSH memoryhub.clock"):
                        silent.difference_update(re.findall(r"gen\d+@", command))
                return not silent

            self.wait_for(all_were_heard)

    def request(self, web, token, method, path, body=None, **headers):
        data = None if body is None else json.dumps(body).encode()
        url = f"http://127.0.0.1:{self.ports[web]}/api/v1{path}"
        request = urllib.request.Request(url, data, {"Authorization": f"Bearer {token}", **headers}, method=method)
        try:
            response = OPENER.open(request, timeout=PATIENCE)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, json.loads(response.read() or "null")

    def api(self, *request):
        status, answer = self.request(*request)
        assert status < 300, answer
        return answer

    def rows(self, statement, *values):
        cursor = self._database.execute(statement, values)
        return cursor.fetchall() if cursor.description else []

    @contextmanager
    def holding(self, lock, *values):
        """Stops a process at a chosen statement, halfway through its transaction, for as long as the block runs."""
        with closing(psycopg.connect(self.postgres.url)) as database:
            database.execute(lock, values)
            yield

    def held_at(self, statement):
        """The processes that are waiting for a lock at a statement that is LIKE this."""
        waiting = "SELECT application_name FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE %s"
        return tuple(sorted(name for (name,) in self.rows(waiting, statement)))
