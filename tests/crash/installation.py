"""An installation that is driven and inspected only through its commands, its API and its folder."""

import json
import subprocess
import sys
from pathlib import Path

import psycopg

from tests.hub import ROOT

MARKER = "Quillfeather"
CONTENT = [f"memoryhub.{model}" for model in ("memory", "version", "signal", "conversation", "turn")]
POST = """
from django.test import Client
headers = {{"Authorization": "Bearer {token}", "Host": "localhost"}}
response = Client(headers=headers).post("/api/v1{path}", {body!r}, "application/json")
assert response.status_code < 300, response.content
print(response.content.decode())
"""


class Installation:
    def __init__(self, hub):
        self.data, self.database_url = hub.data, hub.env.get("MEMORYHUB_DATABASE_URL")
        self._driver = hub.enter_context(
            subprocess.Popen(
                [sys.executable, "-m", "tests.crash.driver"],
                cwd=ROOT,
                env=hub.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        self._forking = False
        self._token = self.run("token", "create", "--workspace", "Harbour", "--agent", "scribe").strip()
        self.post("/conversations", {"turns": [{"speaker": "Bo", "text": f"Is {MARKER} in stock?"}]})
        self.post("/memories", {"text": f"{MARKER} ships on Tuesday"})
        self.backed_up = self.content()
        self.backup = Path(json.loads(self.run("backup", "create", "--json"))["path"])
        self._forking = True

    def run(self, *arguments):
        answer = self._ask(arguments)
        assert not answer["status"], answer
        return answer["output"]

    def kill(self, *arguments, step):
        """Returns the name of the step, or None if the command had fewer steps and succeeded."""
        answer = self._ask(arguments, step)
        assert not answer.get("status"), answer
        return answer.get("killed_before")

    def post(self, path, body):
        code = POST.format(token=self._token, path=path, body=json.dumps(body))
        return json.loads(self.run("shell", "--no-imports", "--command", code))

    def content(self):
        """The rows that a restore replaces, and the ids that a search can find."""
        rows = self._rows(*CONTENT, "memoryhub.searchentry")
        indexed = {row["fields"]["item_id"] for row in rows if row["model"] not in CONTENT}
        return [row for row in rows if row["model"] in CONTENT], indexed

    def files_called_verified(self):
        catalogue = [row["fields"] for row in self._rows("memoryhub.backup")]
        return {self.backup.with_name(entry["file_name"]) for entry in catalogue if entry["state"] == "verified"}

    def files_named_as_backups(self):
        return set(self.backup.parent.glob("memoryhub-*.jsonl.zst"))

    def scratch_data(self):
        """Whatever holds our rows, other than the live database and the backups."""
        if self.database_url:
            with psycopg.connect(self.database_url) as database:
                return database.execute("SELECT relname FROM pg_class WHERE relpersistence = 't'").fetchall()
        files = [path for path in self.data.rglob("*") if path.is_file() and path.parent != self.backup.parent]
        others = [path for path in files if not path.name.startswith("memoryhub.sqlite3")]
        return [path for path in others if MARKER.encode() in path.read_bytes()]

    def leftovers(self):
        return [*self.data.rglob("*scratch*"), *self.data.rglob("*.partial")]

    def _rows(self, *models):
        return json.loads(self.run("dumpdata", *models))

    def _ask(self, arguments, fatal_step=None):
        request = {"arguments": list(map(str, arguments)), "fatal_step": fatal_step, "here": not self._forking}
        print(json.dumps(request), file=self._driver.stdin, flush=True)
        return json.loads(self._driver.stdout.readline())
