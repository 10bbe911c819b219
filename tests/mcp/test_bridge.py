"""`memoryhub mcp`, in this process, against a stand-in for the hub."""

import io
import json
import socket

import pytest

from memoryhub.mcp import bridge
from tests.loopback import serving

TOKEN = "mh_fictional"


def echo(received):
    return 200, {"jsonrpc": "2.0", "id": received.body["id"], "result": received.body.get("params", {})}


def request(number, method="ping", **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}, ensure_ascii=False)


@pytest.fixture
def run(monkeypatch, capsys):
    def run(url, *lines, token=TOKEN):
        monkeypatch.setenv("MEMORYHUB_URL", url)
        monkeypatch.setenv("MEMORYHUB_TOKEN", token)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\r\n".join(lines).encode())))
        bridge.main([])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def complaint(start):
    with pytest.raises(SystemExit) as end:
        start()
    (line,) = end.value.code.splitlines()
    assert TOKEN not in line
    return line


@pytest.mark.parametrize("path", ["", "/", "/mcp", "/mcp/"])
def test_the_address_may_be_the_hubs_or_the_endpoints(run, path):
    with serving(echo) as hub:
        (answer,) = run(hub.url + path, request(1, text="小貓"), token=f" {TOKEN}\n")

    assert answer == {"jsonrpc": "2.0", "id": 1, "result": {"text": "小貓"}}
    assert {(one.path, one.headers["Authorization"]) for one in hub.received} == {("/mcp", f"Bearer {TOKEN}")}


def test_only_requests_are_answered_and_a_bad_line_stops_nothing(run):
    with serving(echo) as hub:
        answers = run(hub.url, "{", "", "[]", '{"jsonrpc": "2.0", "method": "notifications/initialized"}', request(7))

    assert [(one["id"], one.get("error", {}).get("code")) for one in answers] == [
        (None, -32700),
        (None, -32600),
        (7, None),
    ]


def test_a_failure_after_the_start_fails_only_that_request(run):
    with serving(lambda received: (502, b"Bad gateway") if received.body["id"] == 1 else echo(received)) as hub:
        failed, answered = run(hub.url, request(1), request(2))

    assert (failed["id"], "HTTP 502" in failed["error"]["message"]) == (1, True)
    assert answered == {"jsonrpc": "2.0", "id": 2, "result": {}}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {}), "refused the token"),
        ((200, b"<html>"), "Check the address"),
        ((421, {"jsonrpc": "2.0", "id": None, "error": {"message": "Wrong host name."}}), "Wrong host name."),
    ],
)
def test_a_refusal_at_the_start_is_one_line(run, answer, cause):
    with serving(lambda received: answer) as hub:
        assert cause in complaint(lambda: run(hub.url))


def test_a_bad_setting_is_named_in_one_line(run):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{not_listening.getsockname()[1]}"

        assert f"Cannot reach the hub at http://{host}" in complaint(lambda: run(f"http://{host}"))
        assert "must look like" in complaint(lambda: run(host))
        assert "MEMORYHUB_TOKEN" in complaint(lambda: run(f"http://{host}", token=""))
        assert "curly quote" in complaint(lambda: run(f"http://{host}", token=f"“{TOKEN}”"))
        assert "--token" in complaint(lambda: bridge.main(["--url", f"http://{host}", TOKEN]))
