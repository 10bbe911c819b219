"""The example, in a real nginx, in front of a server that notes what reaches it."""

import os
import shutil
import signal
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection

import pytest

from memoryhub import limits
from memoryhub.asgi import MULTIPART_OVERHEAD
from tests.crash.servers import Server, reserved_port
from tests.hub import ROOT, eventually
from tests.loopback import serving

pytestmark = pytest.mark.services

HOST = "memory.example.com"


class Nginx(Server):
    fatal_signal = signal.SIGTERM

    def __init__(self, upstream):
        super().__init__()
        self.upstream, self.plain_port = upstream, self.enter_context(reserved_port())
        site = (ROOT / "deploy" / "nginx.conf").read_text()
        for there, here in {
            "127.0.0.1:8000": f"127.0.0.1:{upstream.server_port}",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl/memoryhub": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }.items():
            site = site.replace(there, here)
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "fastcgi", "proxy", "scgi", "uwsgi"))
        (self.folder / "nginx.conf").write_text(f"daemon off; pid pid; events {{}} http {{ {scratch}\n{site} }}")
        # Started by root, its workers run as nobody.
        self.folder.chmod(0o755)
        certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=test"
        address = ["-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*certify.split(), *address], cwd=self.folder, capture_output=True, check=True)
        program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "Install nginx."
        self.command = [program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]
        # It writes this once it listens.
        self.probe = ["test", "-s", self.folder / "pid"]

    def ask(self, path, *, secure=True, method="GET", **headers):
        if secure:
            trust = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
            connection = HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=60)
        else:
            connection = HTTPConnection("127.0.0.1", self.plain_port, timeout=60)
        with closing(connection):
            connection.request(method, path, headers={"Host": HOST, **headers})
            return connection.getresponse()

    def first_word_on_a_body(self, path, size):
        """100 if it would take the body, which is never sent."""
        trust = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        with closing(HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=60)) as connection:
            connection.request("PUT", path, headers={"Host": HOST, "Content-Length": size, "Expect": "100-continue"})
            return int(connection.sock.recv(12).split()[1])


@pytest.fixture
def nginx():
    with serving(lambda request: (200, {})) as upstream, Nginx(upstream) as nginx:
        yield nginx.start()


def test_its_own_checker_finds_no_fault(nginx):
    done = subprocess.run([*nginx.command, "-t", "-q"], capture_output=True, text=True, check=False)

    assert (done.returncode, done.stderr) == (0, "")


def test_it_says_who_asked_and_how_whatever_the_client_claims(nginx):
    answer = nginx.ask("/w/harbour/?q=tea", **{"X-Forwarded-Proto": "http", "X-Forwarded-For": "unknown"})

    (request,) = nginx.upstream.received
    assert (answer.status, request.path, request.headers["Host"]) == (200, "/w/harbour/?q=tea", HOST)
    assert request.headers["X-Forwarded-Proto"] == "https"
    assert request.headers["X-Forwarded-For"].split(", ")[-1] == "127.0.0.1"


def test_plain_http_never_reaches_the_hub(nginx):
    answer = nginx.ask("/mcp", secure=False)

    assert (answer.status, answer.headers["Location"], nginx.upstream.received) == (308, f"https://{HOST}/mcp", [])


def test_it_takes_every_body_that_the_hub_takes_and_little_more(nginx):
    uploads = ("/w/harbour/import/", "/backups/restore/", "/setup/secret/restore/")
    largest = {"/api/v1/memories": limits.BODY_BYTES} | dict.fromkeys(uploads, limits.UPLOAD_BYTES + MULTIPART_OVERHEAD)

    for path, size in largest.items():
        assert [nginx.first_word_on_a_body(path, size + more) for more in (1, 2 * 2**20)] == [100, 413]


def test_its_logs_hold_no_query_and_no_links_secret(nginx):
    nginx.ask("/api/v1/memories?q=quillfeather")
    nginx.ask("/join/quillfeather/", Referer=f"https://{HOST}/setup/quillfeather/")
    nginx.ask("/setup/quillfeather/", secure=False)
    nginx.first_word_on_a_body("/join/quillfeather/", limits.UPLOAD_BYTES)

    access_log = nginx.folder / "memoryhub.log"
    eventually(lambda: len(access_log.read_text().splitlines()) == 4)
    assert sorted(line.split()[2:5] for line in access_log.read_text().splitlines()) == [
        ["GET", "/api/v1/memories", "200"],
        ["GET", "/join", "200"],
        ["GET", "/setup", "308"],
        ["PUT", "/join", "413"],
    ]
    assert [log.name for log in nginx.folder.glob("*log") if "quillfeather" in log.read_text()] == []
