import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier
from uuid import uuid4

import pytest
import time_machine
from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memoryhub import limits
from memoryhub.api.urls import api
from memoryhub.core.idempotency import KEEP_FOR
from memoryhub.core.process_flags import PAUSE
from memoryhub.models import AuditEntry, Conversation, Memory, Proposal, Receipt
from memoryhub.review.kinds import handler_for
from memoryhub.vocabulary import JobKind
from memoryhub.worker.handlers import HANDLERS
from tests.cast import Caller, Team

# Unlike a memory, a conversation that is sent twice is stored twice.
TALK = {"turns": [{"speaker": "noor", "text": "The kiln is fired on Fridays"}]}


def send(caller, method="POST", path="/conversations", body=TALK, *, key="first"):
    data = "" if body is None else json.dumps(body)
    return caller.client.generic(method, f"/api/v1{path}", data, "application/json", headers={"Idempotency-Key": key})


def operations():
    for path, methods in api.get_openapi_schema()["paths"].items():
        for method, operation in methods.items():
            takes_key = any(one["name"] == "Idempotency-Key" for one in operation["parameters"])
            yield method.upper(), path.removeprefix("/api/v1"), takes_key


def test_a_repeat_gets_the_same_answer_and_does_nothing(team):
    def twice(caller, method, path, body=None):
        key = str(uuid4())
        first = send(caller, method, path, body, key=key)
        assert first.status_code < 300, first.content
        entries = AuditEntry.objects.count()
        again = send(caller, method, path, body, key=key)
        assert (again.status_code, again.content) == (first.status_code, first.content)
        assert dict(again.headers) == {**first.headers, "Idempotent-Replayed": "true"}
        assert "Idempotent-Replayed" not in first
        assert AuditEntry.objects.count() == entries
        return first.content and first.json()

    memory = f"/memories/{twice(team.agent, 'POST', '/memories', {'text': 'Noor likes 烏龍茶'})['id']}"
    twice(team.agent, "PATCH", memory, {"version": 1, "text": "Noor likes tea"})
    twice(team.agent, "POST", f"{memory}/signals", {"kind": "helped"})
    twice(team.agent, "DELETE", memory)
    twice(team.agent, "POST", "/memories/batch", {"items": [{"text": "I am brief", "tier": "identity"}, {}]})
    card = f"/proposals/{team.reviewer.proposals()[0]['id']}"
    twice(team.reviewer, "PUT", f"{card}/snooze", {})
    twice(team.reviewer, "POST", f"{card}/decision", {"action": "approve"})
    twice(team.reviewer, "POST", f"{card}/undo")
    twice(team.agent, "POST", "/conversations", {**TALK, "user_id": "noor"})
    twice(team.admin, "POST", "/erasures", {"user_id": "noor"})


@pytest.mark.slow
def test_every_writing_route_heeds_the_key_and_the_schema_says_so(team):
    for method, path, takes_key in operations():
        response = send(team.admin, method, re.sub(r"{\w+}", str(uuid4()), path), {}, key="")
        assert (b"Idempotency-Key: Send" in response.content) == takes_key, (method, path)
    without = {path for method, path, takes_key in operations() if method != "GET" and not takes_key}
    assert without == {"/recall", "/context", "/sync", "/erasures/preview", "/rewind/preview", "/withdrawals/preview"}


@pytest.mark.parametrize("other", [{"body": {**TALK, "title": "Firing"}}, {"path": "/conversations?x=1"}])
def test_a_key_serves_one_request(agent, other):
    send(agent)
    response = send(agent, **other)
    assert (response.status_code, response["Content-Type"]) == (422, "application/problem+json")
    assert response.json()["detail"].startswith("Idempotency-Key: This key was used for another request")
    assert Conversation.objects.count() == 1


def test_keys_are_per_token(team, outsiders):
    callers = (team.agent, team.add_agent("scribe"), team.reviewer, outsiders.agent)
    assert len({send(caller).json()["id"] for caller in callers}) == 4


def test_a_receipt_is_no_way_past_the_token(agent, team):
    send(agent)
    team.workspace.tokens.update(revoked_at=timezone.now())
    nobody = Caller("")
    nobody.client = Client()
    for caller in (agent, nobody):
        response = send(caller)
        assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("key", ["", "k" * (limits.IDEMPOTENCY_KEY + 1), "clé", "a\0b", "a\n"])
def test_a_bad_key_is_refused(agent, key):
    assert send(agent, key=key).json()["detail"].startswith("Idempotency-Key: Send 1 to 255")
    assert not Conversation.objects.exists()


def test_a_body_past_the_limit_is_refused_as_ever(agent, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    assert send(agent).status_code == 413


def test_a_refusal_leaves_the_key_unused(agent):
    assert send(agent, body={"turns": "none"}).status_code == 422
    with PAUSE.raised():
        paused = send(agent)
    assert (paused.status_code, paused["Retry-After"]) == (503, "5")
    assert send(agent).status_code == 201


def test_a_card_that_a_refused_decision_found_stale_stays_retired(team, monkeypatch):
    team.agent.remember("I am brief", tier="identity")
    [card] = team.reviewer.proposals()
    monkeypatch.setattr(type(handler_for(Proposal.objects.get())), "stands", lambda *arguments: False)
    assert send(team.reviewer, "POST", f"/proposals/{card['id']}/decision", {"action": "approve"}).status_code == 409
    assert Proposal.objects.get().status == "stale"


@pytest.mark.parametrize("failing", ["memoryhub.models.Receipt.save", "memoryhub.api.urls.to_json"])
def test_a_write_and_its_receipt_stand_or_fall_together(agent, monkeypatch, failing):
    def full(*arguments, **options):
        raise OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(failing, full)
        assert send(agent).status_code == 503
    assert not Conversation.objects.exists()
    assert send(agent).status_code == 201


def test_several_at_once_apply_once(transactional_db):
    token, start = Team("Harbour").agent.token, Barrier(4)

    def race(_number):
        start.wait()
        try:
            return send(Caller(token))
        finally:
            connection.close()

    with ThreadPoolExecutor(start.parties) as pool:
        responses = list(pool.map(race, range(start.parties)))
    assert {(one.status_code, one.json()["id"]) for one in responses} == {(201, str(Conversation.objects.get().id))}


def test_a_receipt_lasts_a_day(agent, team):
    first = send(agent).json()
    send(agent, key="second")
    with time_machine.travel(timezone.now() + KEEP_FOR - timedelta(minutes=1)):
        HANDLERS[JobKind.HOUSEKEEPING](team.workspace.slug)
        assert send(agent).json() == first
    with time_machine.travel(timezone.now() + KEEP_FOR):
        renewed = send(agent).json()
        assert renewed["id"] != first["id"]
        HANDLERS[JobKind.HOUSEKEEPING](team.workspace.slug)
    assert [json.loads(bytes(receipt.answer)) for receipt in Receipt.objects.all()] == [renewed]


def test_a_repeat_after_an_erasure_neither_quotes_nor_revives(team):
    write = ("POST", "/memories", {"text": "Noor lives on Quince Lane"})
    erase = ("DELETE", f"/memories/{send(team.agent, *write).json()['id']}?erase=true", None)
    assert send(team.admin, *erase).status_code == 204

    again = send(team.agent, *write)
    assert again.status_code == 410
    assert again.json()["detail"].startswith("This request has already been carried out (201)")
    assert [memory.text for memory in Memory.objects.all()] == [""]

    team.admin.ok("DELETE", f"/memories/{team.agent.remember('Ivo likes tea')['id']}", erase=True)
    assert send(team.admin, *erase).status_code == 204


def test_without_a_key_receipts_cost_nothing(agent):
    with CaptureQueriesContext(connection) as queries:
        agent.remember("Noor likes tea")
        send(agent, "POST", "/recall", {"query": "tea"})
    assert not [query for query in queries if "receipt" in query["sql"]]
