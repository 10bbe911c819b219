"""What each client gets, and what is refused."""

import errno
import json
import os
import tomllib
from pathlib import Path

import pytest

from memoryhub.mcp import bridge
from tests.connect.helpers import FILES, TOKEN, URL, put, read, tree

each_client = pytest.mark.parametrize("client", FILES)


def hook(client):
    return {"type": "command", "command": f"memoryhub hook {client} --url {URL}", "timeout": 10}


def server(token, **fields):
    return {"memoryhub": {**fields, "url": f"{URL}/mcp", "headers": {"Authorization": f"Bearer {token}"}}}


SHAPES = {
    "claude-code": (
        {"mcpServers": server("${MEMORYHUB_TOKEN}", type="http")},
        {"hooks": {"SessionStart": [{"hooks": [hook("claude-code")]}]}},
    ),
    "codex": (
        {"mcp_servers": {"memoryhub": {"url": f"{URL}/mcp", "bearer_token_env_var": "MEMORYHUB_TOKEN"}}},
        {"hooks": {"SessionStart": [{"hooks": [hook("codex")]}]}},
    ),
    "cursor": (
        {"mcpServers": server("${env:MEMORYHUB_TOKEN}")},
        {"version": 1, "hooks": {"sessionStart": [hook("cursor")]}},
    ),
    "vscode": (
        {
            "inputs": [
                {"type": "promptString", "id": "memoryhub-token", "description": "memoryhub token", "password": True}
            ],
            "servers": server("${input:memoryhub-token}", type="http"),
        },
        {"hooks": {"SessionStart": [hook("vscode")]}},
    ),
}


@each_client
def test_a_client_gets_its_own_shapes_and_no_token(memoryhub, monkeypatch, client):
    monkeypatch.setenv("MEMORYHUB_TOKEN", TOKEN)
    monkeypatch.setenv("MEMORYHUB_URL", URL)

    out = memoryhub("connect", client).out

    servers, instructions, hooks = map(read, FILES[client])
    assert ((tomllib if client == "codex" else json).loads(servers), json.loads(hooks)) == SHAPES[client]
    assert all(word in instructions for word in ("`get_context`", "`remember`", "`replaces`", "secrets"))
    assert instructions.startswith("---\nalwaysApply: true\n---\n") == (client == "cursor")
    assert {name for name, content in tree().items() if content} == set(FILES[client])
    assert TOKEN not in str(tree()) + out
    assert all(f"+{line}\n" in out for line in (servers + instructions + hooks).splitlines())
    assert "where MEMORYHUB_TOKEN is set" in out
    assert "get an agent's token" not in out


def test_without_a_token_it_says_how_to_get_one(memoryhub):
    assert "get an agent's token" in memoryhub("connect", "claude-code").out


@each_client
def test_a_dry_run_shows_the_same_diff_and_changes_nothing(memoryhub, client):
    shown = memoryhub("connect", client, "--dry-run").out

    assert tree() == {}
    assert memoryhub("connect", client).out.startswith(shown.partition("Nothing was changed")[0])


@each_client
def test_a_new_address_changes_only_the_address(memoryhub, client):
    memoryhub("connect", client)
    before = {name: read(name) for name in FILES[client]}

    memoryhub("connect", client, "--url", URL)

    assert {name: read(name) for name in before} == {
        name: text.replace(bridge.DEFAULT_URL, URL) for name, text in before.items()
    }


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (f" {URL}/mcp/ ", URL),
        (f"{URL}/hub/api/v1", f"{URL}/hub"),
        ("http://mcp", "http://mcp"),
        ("http://[::1]:8000/", '"http://[::1]:8000"'),
    ],
)
def test_an_address_is_tidied_and_quoted_for_the_shell(memoryhub, given, written):
    memoryhub("connect", "cursor", "--url", given)

    assert json.loads(read(".cursor/hooks.json"))["hooks"]["sessionStart"][0]["command"].endswith(f"--url {written}")
    assert "Nothing to change" in memoryhub("connect", "cursor", "--url", given).out


@pytest.mark.parametrize(
    "arguments",
    [
        ["codex", "--url", "https://ann:quince@hub.example.com"],
        ["codex", "--url", f"{URL}?key=quince"],
        ["codex", "--url", f"{URL}/quince/{TOKEN}"],
        ["codex", "--url", f"{URL}/$(quince)"],
        ["codex", "--url", "https://quince.example.com:99999"],
        ["codex", "--url", "quince.example.com"],
        ["codex", "--token", "quince"],
        ["quince"],
        [],
    ],
)
def test_bad_arguments_are_refused_and_not_repeated(memoryhub, arguments):
    assert "quince" not in memoryhub("connect", *arguments).failure
    assert tree() == {}


@pytest.mark.parametrize(
    ("client", "name", "content", "cause"),
    [
        ("claude-code", ".claude/settings.json", '{\n"key": quince}', "line 2"),
        ("claude-code", ".mcp.json", "{} // quince", "not valid JSON"),
        ("claude-code", ".mcp.json", "null", "the top level must be an object"),
        ("cursor", ".cursor/hooks.json", '{"hooks": {"sessionStart": "quince"}}', "hooks.sessionStart must be a list"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": []}', "mcpServers must be an object"),
        ("vscode", ".vscode/mcp.json", "{,}", "not valid JSON"),
        ("vscode", ".vscode/mcp.json", "{} /* quince", "not valid JSON"),
        pytest.param("vscode", ".vscode/mcp.json", "[" * 100_000, "not valid JSON", id="deep"),
        ("vscode", ".vscode/mcp.json", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", ".codex/config.toml", "[quince]\n[quince]\n", "line 2"),
        ("codex", ".codex/config.toml", "mcp_servers = 3", "must be a table"),
        ("codex", "AGENTS.md", "<!-- memoryhub:start -->\nquince\n", "memoryhub:end"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_none_changes(memoryhub, client, name, content, cause):
    put(name, content)
    before = tree()

    failure = memoryhub("connect", client).failure

    assert name in failure
    assert cause in failure
    assert "quince" not in failure
    assert tree() == before


@pytest.mark.parametrize(("link", "target"), [("AGENTS.md", "notes.md"), ("AGENTS.md", "absent.md"), (".codex", "")])
def test_no_link_is_followed_out_of_the_folder(memoryhub, tmp_path, link, target):
    put(tmp_path / "elsewhere/notes.md", "Mine\n")
    Path(link).symlink_to(tmp_path / "elsewhere" / target)
    before = tree(tmp_path)

    assert "out of this folder" in memoryhub("connect", "codex").failure
    assert tree(tmp_path) == before


@pytest.mark.parametrize("make", [Path.mkdir, os.mkfifo, lambda path: path.symlink_to(path.name)])
def test_what_is_no_file_is_named(memoryhub, make):
    make(Path("AGENTS.md"))

    assert "AGENTS.md" in memoryhub("connect", "codex").failure


def test_a_disk_that_fills_at_the_last_file_changes_none(memoryhub, monkeypatch):
    put("AGENTS.md", "Mine\n")
    room = [1, 1]

    def fsync(_descriptor):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr("os.fsync", fsync)

    assert ".codex/hooks.json: No space left" in memoryhub("connect", "codex").failure
    assert tree() == {"AGENTS.md": b"Mine\n"}


def test_it_says_when_the_hook_would_not_be_found(memoryhub, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "not on yours" in memoryhub("connect", "codex").out

    put(tmp_path / "memoryhub", "").chmod(0o755)
    assert "not on yours" not in memoryhub("connect", "codex").out
