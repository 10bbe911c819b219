from collections import Counter
from contextlib import suppress
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memoryhub import environment, limits
from memoryhub.core import access, rate_limits
from memoryhub.core.rate_limits import admit_request
from memoryhub.errors import TooMany, Unavailable
from memoryhub.models import Memory, Proposal
from tests.limits.doors import WRITES, headers_of, mem0_add, outcome_of, tool


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=10**9, time_ns=lambda: clock.now * 10**9)
    monkeypatch.setattr(rate_limits, "time", clock)
    return clock


def test_the_doors_share_a_tokens_requests(send, team, settings, clock):
    settings.REQUESTS_PER_MINUTE = len(WRITES)
    headers = headers_of(team.agent) | {"Idempotency-Key": "counted once"}

    for path, body in WRITES.values():
        assert outcome_of(send("POST", path, json=body, headers=headers)) == "done"
    for path, _body in WRITES.values():
        response = send("POST", path, content=b"not even JSON", headers=headers)
        assert (response.status_code, response.headers["Retry-After"]) == (429, "20")
        assert "3 requests a minute" in response.text

    path, body = WRITES["API"]
    assert outcome_of(send("POST", path, json=body, headers=headers_of(team.reviewer))) == "done"
    clock.now += 20
    assert [outcome_of(send("POST", path, json=body, headers=headers)) for _ in range(2)] == ["done", 429]


def test_a_quiet_token_saves_up_only_a_minutes_requests_and_counting_writes_nothing(agent, settings, clock):
    settings.REQUESTS_PER_MINUTE = 2
    admit_request(agent.token)
    clock.now += 3600

    with CaptureQueriesContext(connection) as queries:
        admit_request(agent.token)
        admit_request(agent.token)
        with pytest.raises(TooMany):
            admit_request(agent.token)
    assert [query["sql"].split()[0] for query in queries] == 3 * ["SELECT"]

    settings.REQUESTS_PER_MINUTE = 0
    assert admit_request(agent.token) == agent.actor


@pytest.mark.parametrize("most", [7, 1200])
def test_processes_count_together(agent, settings, clock, monkeypatch, most):
    settings.REQUESTS_PER_MINUTE, admitted = most, 0
    processes = [Counter(), Counter(), Counter()]

    for taken in processes * (most // 2):
        monkeypatch.setattr(rate_limits, "_taken", taken)
        with suppress(TooMany):
            admitted += bool(admit_request(agent.token))

    assert admitted == most


def test_a_clock_that_is_set_back_locks_no_token_out(agent, settings, clock):
    settings.REQUESTS_PER_MINUTE = 2
    admit_request(agent.token)
    clock.now -= 3600

    with pytest.raises(TooMany) as refusal:
        admit_request(agent.token)
    clock.now += refusal.value.retry_after

    assert (refusal.value.retry_after, admit_request(agent.token)) == (30, agent.actor)


def test_a_request_that_cannot_be_counted_is_let_in(agent, settings):
    settings.REQUESTS_PER_MINUTE = 1
    (settings.DATA_DIR / "requests").write_text("In the folder's way")

    assert [admit_request(agent.token) for _ in range(2)] == 2 * [agent.actor]


def test_the_request_limit_is_a_setting(monkeypatch):
    for value, most in [("", limits.REQUESTS_PER_MINUTE), (" 600 ", 600), ("0", 0)]:
        monkeypatch.setenv("MEMORYHUB_REQUESTS_PER_MINUTE", value)
        assert environment.HubSettings.read().requests_per_minute == most
    for value in ("-1", "600/m", "9" * 5000):
        monkeypatch.setenv("MEMORYHUB_REQUESTS_PER_MINUTE", value)
        with pytest.raises(Unavailable, match="MEMORYHUB_REQUESTS_PER_MINUTE"):
            environment.HubSettings.read()


@pytest.mark.slow
def test_an_agent_can_leave_only_so_much_waiting(send, team, agent, monkeypatch):
    monkeypatch.setattr(limits, "HELD_WRITES_IF_ALL_ARE", 3)
    live = agent.remember("The kiln is fired on Fridays")
    team.set_policy(review_everything=True)
    assert agent.edit(live, text="The kiln is fired on Mondays").status_code == 202

    def batch(*texts):
        return agent.send("POST", "/memories/batch", {"items": [{"text": text} for text in texts]})

    assert batch("Ann has a cat", "Bo has a dog", "Cy has a hen").status_code == 429
    assert batch("Ann has a cat", "Bo has a dog").status_code == 200

    path, body = mem0_add()
    for refused in (
        agent.send("POST", "/memories", {"text": "Cy has a hen"}),
        agent.edit(live, text="The kiln is cold"),
        agent.send("DELETE", f"/memories/{live['id']}"),
        send("POST", path, json=body, headers=headers_of(agent)),
    ):
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "3600")
    path, body = tool("remember", text="Cy has a hen")
    assert "at most 3 writes waiting" in send("POST", path, json=body, headers=headers_of(agent)).text
    assert (Memory.objects.count(), Proposal.objects.count()) == (3, 3)

    assert agent.remember("Ann has a cat")["status"] == "pending"
    assert team.reviewer.decide(team.reviewer.proposals()[0], "reject").status_code == 200
    assert team.add_agent("other").remember("Di has a fox")["status"] == "pending"
    assert agent.remember("Cy has a hen")["status"] == "pending"
    team.set_policy(review_everything=False)
    assert agent.remember("Ed has an owl")["status"] == "active"


def test_a_request_with_a_key_is_parsed_once_and_before_the_lock(agent, monkeypatch):
    steps = []
    monkeypatch.setattr("memoryhub.core.locks.lock", lambda workspace: steps.append("lock"))
    monkeypatch.setattr("memoryhub.schemas.values._check_json", lambda value, depth: steps.append("parse"))

    def post(path, body):
        steps.clear()
        headers = {"Idempotency-Key": path}
        return agent.client.post(f"/api/v1{path}", body, "application/json", headers=headers).status_code

    draft = {"text": "Ann likes tea", "metadata": {"cups": 2}}
    assert (post("/memories", {"text": ""}), steps) == (422, [])
    assert (post("/memories", draft), steps[0], steps.count("parse")) == (201, "parse", 1)
    assert (post("/memories/batch", {"items": [draft]}), steps[0], steps.count("parse")) == (200, "parse", 1)


def test_a_pinned_tokens_cards_are_not_each_compared_with_all_that_is_hidden(team):
    cards = access.visible_proposals(team.add_agent("phone", pinned_user_id="bo").actor)

    assert "IN (SELECT" not in str(cards.query)
