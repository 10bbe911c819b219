"""What people copy from the docs and from the token's page, with the real clients, against a running server."""

import asyncio
import html
import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.cast import signed_in
from tests.hub import Hub, eventually
from tests.mcp.clients import bearer, call_an_unknown_tool, over_http, use_every_tool
from tests.recipes import recipes
from tests.web.pages import press, url

pytestmark = pytest.mark.processes


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with Hub(tmp_path_factory.mktemp("hub")) as hub:
        yield hub.serve()
        assert "Traceback" not in hub.output()


@pytest.fixture
def token(hub, tmp_path):
    return hub.token("--agent", "scribe", workspace=tmp_path.name)


@pytest.fixture
def snippet(team, hub, token):
    """Gives a block of the page that shows a new token, with this hub's address and token in it."""
    page = press(signed_in(team.admin).get(url("tokens")), "Create token", name="scribe", pinned_user_id='"Ann" & 貓')
    text = re.sub(r"mh_[0-9a-f]{64}", token, page.text).replace("http://testserver", hub.url)
    return lambda name: html.unescape(re.search(rf'<code id="{name}">(.*?)</code>', text, re.DOTALL)[1])


def server_in(settings):
    return json.loads(settings)["mcpServers"]["memoryhub"]


def run_python(code, hub, **env):
    options = {"env": hub.env | {"no_proxy": "*"} | env, "cwd": hub.folder, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", code], timeout=120, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def use(connection):
    async with connection as client:
        await call_an_unknown_tool(client)
        await use_every_tool(client)
        assert (await client.read_resource("memoryhub://identity")).contents[0].mime_type == "text/markdown"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http(snippet, mode):
    server = server_in(snippet("mcp-http"))

    asyncio.run(use(over_http(server["url"], server["headers"], mode=mode)))


def test_vs_code_and_codex_get_the_same_server_in_their_own_shapes(snippet):
    server = server_in(snippet("mcp-http"))

    assert json.loads(snippet("mcp-vscode")) == {"servers": {"memoryhub": server}}
    assert tomllib.loads(snippet("mcp-codex")) == {
        "mcp_servers": {"memoryhub": {"url": server["url"], "http_headers": server["headers"]}}
    }


def test_the_pages_command_connects_a_project(snippet, hub, token, tmp_path):
    env = hub.env | {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    script = snippet("connect") + '\necho "$MEMORYHUB_TOKEN"'

    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True, check=True)

    assert done.stdout.split()[-1] == token
    assert server_in((tmp_path / ".mcp.json").read_text())["url"] == f"{hub.url}/mcp"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_stdio_with_no_data_folder(snippet, tmp_path, mode):
    server = server_in(snippet("mcp-stdio"))
    env = server["env"] | {"PATH": str(Path(sys.executable).parent), "MEMORYHUB_DATA_DIR": str(tmp_path / "data")}

    asyncio.run(use(Client(StdioServerParameters(**server | {"env": env}), mode=mode)))

    assert not (tmp_path / "data").exists()


def test_the_docs_show_the_pages_settings(snippet, hub, token):
    blocks = recipes("connecting.md", "json")
    shown = [json.loads(one.replace("http://127.0.0.1:8000", hub.url).replace("YOUR_TOKEN", token)) for one in blocks]

    assert shown == [json.loads(snippet(name)) for name in ("mcp-http", "mcp-stdio")]


def test_the_recipe_runs_and_its_recall_counts_as_use(hub, token):
    (recipe,) = recipes("connecting.md")

    assert run_python(recipe, hub, MEMORYHUB_URL=hub.url, MEMORYHUB_TOKEN=token) == "Deploys are on Tuesday\n"
    (memory,) = hub.api(token, "GET", "/memories")["items"]
    eventually(lambda: hub.api(token, "GET", f"/memories/{memory['id']}/usage")["recalled"] == 1)


@pytest.mark.parametrize("name", ["client", "mem0"])
def test_the_pages_python_runs(snippet, hub, tmp_path, name):
    assert "Deploys are on Tuesday" in run_python(snippet(name), hub, MEM0_DIR=str(tmp_path))


def test_more_calls_at_once_than_there_are_threads(hub, token):
    async def crowd():
        async with over_http(f"{hub.url}/mcp", bearer(token)) as client:
            return await asyncio.gather(*(client.call_tool("remember", {"text": f"Box {n}"}) for n in range(40)))

    assert [result.structured_content["outcome"] for result in asyncio.run(crowd())] == ["stored"] * 40
    assert hub.fetch("/healthz")[0] == 200


def test_the_bridge_names_a_wrong_token_in_one_line(hub):
    done = hub.attempt("mcp", "--url", hub.url, "--token", "mh_unknown")

    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert "refused the token" in done.stderr


def test_large_libraries_are_not_loaded_before_they_are_needed(hub):
    code = "import sys, memoryhub.asgi, memoryhub.urls, memoryhub.mcp.bridge; print({'mcp', 'onnx'} & {*sys.modules})"

    assert run_python(code, hub) == "set()\n"
