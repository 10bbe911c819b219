"""Both clients, against servers on loopback that fail in the ways that networks and proxies do."""

import asyncio
import socket
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx2
import pytest

from memoryhub import client as hub
from memoryhub.models import Conversation
from tests.loopback import serving

TOKEN = "mh_fictional"
TURNS = [{"speaker": "noor", "text": "The kiln is fired on Fridays"}]
NOTHING_FOUND = (200, {"items": []})
CUT_SHORT = (200, b'{"items"', {"Content-Length": 100})


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    pauses = []

    async def note(seconds):
        pauses.append(seconds)

    monkeypatch.setattr("memoryhub.client.blocking.sleep", pauses.append)
    monkeypatch.setattr("memoryhub.client.asynchronous.sleep", note)
    monkeypatch.setenv("no_proxy", "*")
    return pauses


@pytest.fixture(params=["sync", "async"])
def recall(request):
    def blocking(url, **options):
        with hub.Client(url, TOKEN, **options) as client:
            return client.recall("tea")

    async def awaiting(url, **options):
        async with hub.AsyncClient(url, TOKEN, **options) as client:
            return await client.recall("tea")

    return blocking if request.param == "sync" else lambda url, **options: asyncio.run(awaiting(url, **options))


def answering(*answers):
    """The last one is given again and again."""
    remaining = iter(answers)
    return serving(lambda received: next(remaining, answers[-1]))


def test_passing_failures_are_retried_with_one_key_and_growing_pauses(recall, pauses):
    with answering((429, b""), (502, b""), (503, b""), (504, b""), CUT_SHORT, CUT_SHORT, NOTHING_FOUND) as server:
        assert recall(server.url, retries=6) == []
        assert len({(one.headers["Idempotency-Key"], one.raw) for one in server.received}) == 1
        recall(server.url)
    assert server.received[-1].headers["Idempotency-Key"] != server.received[0].headers["Idempotency-Key"]
    assert all(most / 2 <= pause <= most for pause, most in zip(pauses, [0.5, 1, 2, 4, 8, 8], strict=True))


@pytest.mark.parametrize(
    ("status", "error", "tries"),
    [
        (400, hub.Invalid, 1),
        (405, hub.StatusError, 1),
        (409, hub.Conflict, 1),
        (413, hub.Invalid, 1),
        (429, hub.RateLimited, 4),
        (500, hub.ServerError, 1),
        (503, hub.ServerError, 4),
    ],
)
def test_an_error_has_its_class_and_cause(recall, status, error, tries):
    with answering((status, {"status": status, "detail": "The cause"})) as server, pytest.raises(error) as raised:
        recall(server.url)
    assert (raised.type, str(raised.value), len(server.received)) == (error, f"{status}: The cause", tries)


def test_retry_after_sets_the_pause(recall, pauses, time_machine):
    now = datetime(2030, 1, 1, tzinfo=UTC)
    time_machine.move_to(now, tick=False)
    dates = [format_datetime(now + timedelta(seconds=seconds), usegmt=True) for seconds in (20, -20)]
    with answering(*[(503, b"", {"Retry-After": one}) for one in ("7", *dates, "soon")], NOTHING_FOUND) as server:
        recall(server.url, retries=4)
    assert pauses == [7, 20, 0, pytest.approx(3, abs=1)]


def test_a_long_retry_after_is_left_to_the_caller(recall, pauses):
    with answering((429, b"", {"Retry-After": 3600})) as server, pytest.raises(hub.RateLimited) as raised:
        recall(server.url)
    assert (raised.value.retry_after, pauses) == (3600, [])


def test_silence_times_out(recall, pauses):
    over = threading.Event()
    with serving(lambda received: over.wait(60) and NOTHING_FOUND) as server:
        server.handle_error = lambda *arguments: None
        with pytest.raises(hub.TimedOut, match="did not answer in time"):
            recall(server.url, timeout=0.02, retries=1)
        over.set()
    assert len(pauses) == 1


def test_a_hub_that_is_down_is_named(recall, pauses):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(hub.ConnectionFailed, match=url):
            recall(url, retries=0, timeout=1)
    assert pauses == []


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((307, b"", {"Location": "/elsewhere"}), "redirects elsewhere"),
        ((403, TOKEN.encode()), "403: Forbidden at"),
        ((200, TOKEN.encode()), "is not a memoryhub's"),
    ],
)
def test_a_strangers_answer_is_neither_followed_nor_quoted(recall, answer, message):
    with answering(answer) as server, pytest.raises(hub.HubError, match=message) as raised:
        recall(server.url)
    assert TOKEN not in str(raised.value)
    assert len(server.received) == 1


def lose_first_answer(transport, monkeypatch, meanwhile=lambda answer: None):
    deliver = transport.handle_request

    def lose(request):
        monkeypatch.setattr(transport, "handle_request", deliver)
        meanwhile(deliver(request).json())
        raise httpx2.ReadError("Connection reset")

    monkeypatch.setattr(transport, "handle_request", lose)


def test_a_write_whose_answer_is_lost_is_applied_once(scribe, transport, monkeypatch, pauses):
    lose_first_answer(transport, monkeypatch)
    assert scribe.archive(iter(TURNS)).id == Conversation.objects.get().id

    memory = scribe.remember("Noor likes tea")
    lose_first_answer(transport, monkeypatch)
    assert scribe.update(memory.id, version=1, text="Noor likes oolong").version == 2
    assert len(pauses) == 2


def test_a_retry_does_not_revive_what_was_erased_meanwhile(scribe, team, transport, monkeypatch):
    lose_first_answer(transport, monkeypatch, lambda one: team.admin.ok("DELETE", f"/memories/{one['id']}", erase=True))
    with pytest.raises(hub.AnswerErased):
        scribe.remember("Noor lives on Quince Lane")
    assert list(scribe.list()) == []
