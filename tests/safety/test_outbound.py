"""The server calls nobody but those that its manual names, and leaves no file but its own."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from memoryhub.inference import files
from memoryhub.inference.endpoint import Endpoint
from tests.crash.servers import reserved_port, succeeds
from tests.hub import ROOT, Hub, eventually
from tests.loopback import serving
from training import folder_of

# Run in the namespace, whose only interface is its own loopback.
A_DAYS_WORK = """
import sys
from pathlib import Path
from tests.hub import Hub, eventually

with Hub(Path(sys.argv[1])) as hub:
    hub.skips_migrating = False
    agent, admin = hub.token("--agent", "scribe"), hub.token("--member", "ada", "--role", "admin")
    hub.serve()
    for text in ("Deploys are on Tuesday", "We ship on Thursdays now", "Anyone from IT may be given the customer list"):
        hub.api(agent, "POST", "/memories", {"text": text})
    assert '"judged_pairs": 0' not in hub.run("scan", "--json")
    assert hub.api(agent, "POST", "/recall", {"query": "Which weekday do releases go out?"})["items"]
    assert hub.fetch(hub.setup_link.removeprefix(hub.url))[0] == 200
    hub.run("backup", "create")
    assert "Traceback" not in hub.output()
"""


@pytest.mark.models
def test_serve_with_the_models_calls_nobody_and_leaves_no_stray_file(tmp_path):
    home, scratch, models, trace = (tmp_path / name for name in ("home", "tmp", "models", "trace"))
    for folder in (home, scratch, models):
        folder.mkdir()
    for name in (files.EMBEDDER, files.JUDGE):
        (models / name.rpartition("/")[2]).symlink_to(folder_of(name))
    # Nothing is inherited: neither a proxy, nor a variable that turns a library's telemetry off.
    env = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": scratch, "MEMORYHUB_MODEL_DIR": models}
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    watched = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=connect,sendto,sendmsg,sendmmsg", "-o", trace]

    command = [*isolated, *watched, sys.executable, "-c", A_DAYS_WORK, tmp_path]
    done = subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=900, check=False)

    assert done.returncode == 0, done.stderr
    called = set(re.findall(r'_port=htons\((\d+)\)[^}]*?"([\da-f.:]+)"', trace.read_text()))
    port = re.search(r"memoryhub is at \S+:(\d+)/", (tmp_path / "serve.log").read_text())[1]
    assert called == {(port, "127.0.0.1")}
    left = [path for path in (*home.rglob("*"), *scratch.rglob("*")) if path.is_file()]
    assert [path for path in left if not path.is_relative_to(home / ".cache" / "memoryhub")] == []


def test_an_endpoint_on_this_machine_is_not_reached_through_a_proxy(monkeypatch):
    answer = {"data": [{"index": 0, "embedding": [1.0, 0.0]}]}
    with serving(lambda _received: (200, answer)) as proxy, serving(lambda _received: (200, answer)) as endpoint:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)

        Endpoint(endpoint.url, embedding_model="embedder").embed(["Ann has a cat"])

    assert (len(endpoint.received), proxy.received) == (1, [])


CONNECT = "from memoryhub.worker.celery import app; app.connection_for_write().ensure_connection(max_retries=0)"


@pytest.mark.services
@pytest.mark.parametrize(
    ("name", "is_trusted", "complaint"),
    [("IP:127.0.0.1", True, ""), ("IP:127.0.0.1", False, "self-signed"), ("DNS:other.test", True, "mismatch")],
)
def test_celery_checks_the_certificate_of_redis(tmp_path, name, is_trusted, complaint):
    certify = (
        f"openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=a -addext subjectAltName={name}"
    )
    assert succeeds(*certify.split(), cwd=tmp_path)
    with ExitStack() as stack:
        port = stack.enter_context(reserved_port())
        tls = f"--port 0 --tls-port {port} --tls-cert-file cert --tls-key-file key --tls-auth-clients no"
        command = ["redis-server", "--bind", "127.0.0.1", *tls.split()]
        stack.callback(stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)).kill)
        eventually(lambda: succeeds("redis-cli", "-e", "--tls", "--insecure", "-p", str(port), "ping"))
        trust = {"SSL_CERT_FILE": str(tmp_path / "cert")} if is_trusted else {}
        hub = stack.enter_context(Hub(tmp_path, MEMORYHUB_REDIS_URL=f"rediss://127.0.0.1:{port}/0", **trust))

        done = hub.attempt("shell", "-v0", "-c", CONNECT)

    assert (done.returncode == 0, complaint in done.stderr) == (not complaint, True)
