"""The commands as users run them."""

import json
import socket
import sqlite3
import stat
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from memoryhub import limits
from tests.hub import eventually

pytestmark = pytest.mark.processes

TOKEN = ("token", "create", "--workspace", "w", "--agent", "a")


def assert_fails_in_one_line(done, cause):
    assert (done.returncode != 0, done.stdout) == (True, "")
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert cause in done.stderr


@pytest.fixture
def closed_port():
    """Ours, and not listening."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_serve_runs_the_whole_loop_and_stops_cleanly(hub):
    hub.skips_migrating = False
    hub.serve()
    token = hub.token("--agent", "scribe")

    hub.api(token, "POST", "/memories", {"text": "Deploys are on Tuesday"})
    chunked = iter([b'{"text": "Deploys are', b' on Thursday"}'])
    assert hub.fetch("/api/v1/memories", chunked, Authorization=f"Bearer {token}")[0] == 201

    (proposal,) = eventually(lambda: hub.api(token, "GET", "/proposals")["items"])
    assert proposal["kind"] == "conflict"
    assert_fails_in_one_line(hub.attempt("serve", "--port", hub.url.rsplit(":", 1)[1]), "already in use")
    assert hub.fetch(hub.setup_link.removeprefix(hub.url))[0] == 200
    assert json.loads(hub.run("backup", "create", "--json"))["counts"]["memories"] == 2
    assert [path for path in [hub.data, *hub.data.rglob("*")] if path.stat().st_mode & stat.S_IRWXO] == []
    status, answer = hub.fetch("/api/v1/memories", b" " * (limits.BODY_BYTES + 1), Authorization=f"Bearer {token}")
    assert (status, json.loads(answer)["status"]) == (413, 413)

    hub.server.terminate()
    assert hub.server.wait(30) == 0
    assert "Traceback" not in hub.output()


def test_several_processes_share_a_tokens_limit_and_end_with_their_parent(hub):
    hub.env["MEMORYHUB_REQUESTS_PER_MINUTE"] = "1"
    token = hub.token("--agent", "scribe")
    hub.serve("--processes", "2")

    def serving():
        return list((hub.data / "processes").glob("*.serve"))

    eventually(lambda: len(serving()) == 2)
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda _: hub.fetch("/api/v1/memories", Authorization=f"Bearer {token}"), range(40))
        assert Counter(status for status, _body in answers) == {200: 1, 429: 39}

    hub.server.kill()
    eventually(lambda: not serving())
    assert "Traceback" not in hub.output()
    assert_fails_in_one_line(hub.attempt("serve", "--processes", "0"), "at least 1")


def test_commands_that_start_together_share_one_new_installation(hub):
    hub.skips_migrating = False
    starters = [hub.start(*TOKEN) for _ in range(3)]

    assert [process.wait(120) for process in starters] == [0, 0, 0]


def test_an_unusable_data_folder_is_named(hub, tmp_path):
    (tmp_path / "file").touch()

    assert_fails_in_one_line(hub.attempt(*TOKEN, MEMORYHUB_DATA_DIR=str(tmp_path / "file" / "data")), "data folder")


def test_an_unreachable_database_is_named_and_its_password_is_not(hub, closed_port):
    done = hub.attempt("serve", MEMORYHUB_DATABASE_URL=f"postgres://ann:fake-pw-123@127.0.0.1:{closed_port}/hub")

    assert_fails_in_one_line(done, "MEMORYHUB_DATABASE_URL")
    assert "fake-pw-123" not in done.stderr


def test_the_help_lists_our_commands_alone(hub):
    listed = [line.split()[0] for line in hub.run("--help").splitlines() if line.startswith("  ")]

    assert {"serve", "backup", "doctor", "mcp", "connect", "hook"} <= set(listed)
    assert not {"flush", "runserver", "createsuperuser"} & set(listed)


def test_a_password_with_a_slash_is_not_taken_for_a_port_and_quoted(hub):
    done = hub.attempt("scan", MEMORYHUB_DATABASE_URL="postgres://localhost:1/fake-pw@127.0.0.1/hub")

    assert_fails_in_one_line(done, "percent-encode")
    assert "fake-pw" not in done.stderr


@pytest.mark.parametrize("url", ["mysql://127.0.0.1/hub", "postgres://ann:a/b@127.0.0.1/hub", "postgres://127.0.0.1"])
def test_a_bad_database_url_is_named(hub, url):
    assert_fails_in_one_line(hub.attempt("scan", MEMORYHUB_DATABASE_URL=url), "MEMORYHUB_DATABASE_URL")


def test_a_damaged_or_newer_database_is_named(hub):
    sqlite = {"MEMORYHUB_DATABASE_URL": ""}
    assert hub.attempt(*TOKEN, **sqlite).returncode == 0
    with closing(sqlite3.connect(hub.data / "memoryhub.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('memoryhub', '9999', '2030-01-01')"
        )
    assert_fails_in_one_line(hub.attempt("scan", **sqlite), "newer memoryhub")

    (hub.data / "memoryhub.sqlite3").write_bytes(b"not a database" * 100)
    assert_fails_in_one_line(hub.attempt("scan", **sqlite), "memoryhub.sqlite3")


def test_celery_needs_a_redis_that_answers(hub, closed_port):
    assert_fails_in_one_line(hub.attempt("beat", MEMORYHUB_REDIS_URL=""), "Set MEMORYHUB_REDIS_URL")
    assert_fails_in_one_line(hub.attempt("worker", MEMORYHUB_REDIS_URL=f"redis://127.0.0.1:{closed_port}"), "reach")


def test_a_bad_argument_is_named(hub):
    assert_fails_in_one_line(hub.attempt("token", "create", "--agent", "a"), "--workspace")
