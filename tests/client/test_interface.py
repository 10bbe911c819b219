"""The client keeps step with the API and the docs."""

import asyncio
import inspect
import re
import subprocess
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import get_args

import httpx2
import pytest

from memoryhub import client, vocabulary
from memoryhub.api.urls import api
from memoryhub.client import AsyncClient, Client, arguments, errors, oversight, results, routes
from memoryhub.schemas import (
    Choice,
    ContextQuery,
    MemoryChanges,
    MemoryDraft,
    MemoryFilter,
    TurnDraft,
)
from memoryhub.schemas.administration import AuditFilter
from memoryhub.schemas.conversations import NewConversation
from memoryhub.schemas.policy import Policy
from tests.hub import ROOT
from tests.recipes import recipes

URL = "http://testserver"


def methods(kind):
    return {name for name in vars(kind) if not name.startswith("_")} - {"close", "aclose"}


def test_every_route_has_a_method():
    called = set()

    def refuse(request):
        called.add((request.method, request.url.path))
        return httpx2.Response(404)

    hub = Client(URL, "token", transport=httpx2.MockTransport(refuse))
    for name in methods(Client) - {"request"}:
        parameters = inspect.signature(method := getattr(hub, name)).parameters.values()
        required = {one.name: "x" for one in parameters if one.default is one.empty and one.kind != one.VAR_KEYWORD}
        with suppress(client.NotFound):
            list(method(**required))
    paths = api.get_openapi_schema()["paths"]
    # The adapters speak the one, and `memoryhub sync` the other.
    del paths["/api/v1/memories/pieces"], paths["/api/v1/sync"]
    assert called == {(verb.upper(), re.sub(r"{\w+}", "x", path)) for path in paths for verb in paths[path]}


def test_both_clients_and_the_docs_have_the_same_methods():
    assert methods(Client) == methods(AsyncClient)
    assert methods(Client) <= set(re.findall(r"`(\w+)", (ROOT / "docs/api.md").read_text(encoding="utf-8")))


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_a_method_goes_by_the_name_under_which_it_is_called(kind):
    assert {name for name in methods(kind) if getattr(kind, name).__name__ != name} == set()


def test_every_result_and_error_that_a_caller_can_meet_is_exported():
    def results_in(annotation):
        if inspect.isclass(annotation) and issubclass(annotation, results.Result):
            yield annotation
            parts = [field.annotation for field in annotation.model_fields.values()]
        else:
            parts = get_args(annotation)
        for part in parts:
            yield from results_in(part)

    functions = [one for module in (routes, oversight) for _name, one in inspect.getmembers(module, inspect.isfunction)]
    met = {result for one in functions for result in results_in(one.__annotations__["return"])}
    met |= {one for _name, one in inspect.getmembers(errors, inspect.isclass) if issubclass(one, Exception)}
    assert {one.__name__ for one in met} == set(client.__all__) - {"Client", "AsyncClient", "NewMemory", "NewTurn"}


def test_results_have_the_fields_that_the_api_answers():
    schemas = api.get_openapi_schema()["components"]["schemas"]
    shared = [name for name in client.__all__ if f"{name}Out" in schemas]
    assert "Memory" in shared
    for name in shared:
        assert getattr(client, name).model_fields.keys() == schemas[f"{name}Out"]["properties"].keys(), name
    assert client.Policy.model_fields.keys() == Policy.model_fields.keys()


@pytest.mark.parametrize(
    ("ours", "named", "theirs"),
    [
        (arguments.NewMemory, (), MemoryDraft),
        (arguments.MemoryChanges, ("version",), MemoryChanges),
        (arguments.MemoryFilter, (), MemoryFilter),
        (arguments.ContextOptions, ("query",), ContextQuery),
        (arguments.ConversationFields, ("turns",), NewConversation),
        (arguments.NewTurn, (), TurnDraft),
        (arguments.Choice, ("action",), Choice),
        (arguments.AuditFilter, (), AuditFilter),
        (arguments.PolicyChanges, (), Policy),
    ],
)
def test_arguments_are_the_fields_that_the_api_takes(ours, named, theirs):
    assert {*ours.__annotations__, *named} == set(theirs.model_fields)


@pytest.mark.parametrize("name", ["Kind", "Tier", "Source", "Status", "ProposalKind", "ProposalStatus"])
def test_literals_are_the_hubs_words(name):
    assert set(get_args(getattr(arguments, name))) == set(getattr(vocabulary, name))


@pytest.mark.parametrize("url", ["http://testserver/hub", " http://testserver/hub/\n", "http://testserver/hub/api/v1/"])
def test_settings_are_read_as_people_paste_them(monkeypatch, url):
    monkeypatch.setenv("MEMORYHUB_URL", url)
    monkeypatch.setenv("MEMORYHUB_TOKEN", "mh_fictional\n")
    hub = Client(transport=httpx2.MockTransport(lambda request: httpx2.Response(200)))
    sent = hub.request("GET", "/policy").request
    assert (sent.url, sent.headers["Authorization"]) == ("http://testserver/hub/api/v1/policy", "Bearer mh_fictional")
    assert "fictional" not in repr(hub)


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [("", "mh_secret", "_URL"), ("mh_secret", URL, "_URL"), (URL, "", "_TOKEN"), (URL, "Bearer mh_secret", "_TOKEN")],
)
def test_a_bad_setting_is_named_and_not_quoted(url, token, cause):
    with pytest.raises(ValueError, match=f"MEMORYHUB{cause}") as raised:
        Client(url, token)
    assert "secret" not in str(raised.value)


def test_importing_it_does_not_load_django():
    code = "import sys, memoryhub.client; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0


@pytest.mark.processes
def test_the_recipe_works_against_a_running_server(hub, monkeypatch, capsys):
    monkeypatch.setenv("MEMORYHUB_TOKEN", hub.token("--agent", "juniper"))
    monkeypatch.setenv("MEMORYHUB_URL", hub.serve().url)
    monkeypatch.setenv("no_proxy", "*")
    exec(recipes("api.md")[0], {})
    assert capsys.readouterr().out == "Noor prefers short answers\n"

    async def listed():
        async with AsyncClient() as client:
            return [memory.text async for memory in client.list(user_id="noor")]

    assert asyncio.run(listed()) == ["Noor prefers short answers"]


def test_a_hub_on_this_machine_is_reached_without_the_proxy(monkeypatch):
    class Named(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Path", self.path)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Named) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("http_proxy", url)
        monkeypatch.setenv("no_proxy", "")
        Thread(target=server.handle_request, daemon=True).start()
        with Client(url, "token") as hub:
            # A proxy is sent the whole address.
            assert hub.request("GET", "/policy").headers["Path"] == "/api/v1/policy"
