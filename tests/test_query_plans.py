"""SQLite has no statistics, so a new index can draw a query away from the one that was made for it."""

import re
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memoryhub.core import access
from tests.cast import signed_in
from tests.web.pages import url

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by statistics.")


def plans_of(work, *mentions):
    with CaptureQueriesContext(connection) as captured:
        work()
    queries = [one["sql"] for one in captured if one["sql"].startswith("SELECT")]
    wanted = [sql for sql in queries if all(mention in sql.partition(" WHERE ")[2] for mention in mentions)]
    assert wanted
    with connection.cursor() as cursor:
        return [str(cursor.execute(f"EXPLAIN QUERY PLAN {sql}".replace("%", "%%"), []).fetchall()) for sql in wanted]


@pytest.mark.parametrize(
    ("flag", "index"), [("awaits_comparison", "entry_to_compare"), ("awaits_embedding", "entry_to_embed")]
)
def test_workers_read_only_their_own_line(team, agent, fake_embedder, flag, index):
    agent.remember("Ann has a cat")
    assert index in plans_of(team.scan, flag)[0]


def test_an_identity_is_found_without_reading_the_facts(team, agent):
    def read():
        agent.ok("POST", "/context", {"query": "cats"})
        signed_in(team.viewer).get(url("agents"))

    for plan in plans_of(read, '"memoryhub_memory"."tier" = \'identity\''):
        assert "memory_by_tier" in plan


@pytest.mark.parametrize(("tier", "table"), [("fact", "memoryhub_memory"), ("archive", "memoryhub_turn")])
def test_a_recall_reads_only_the_rows_that_it_found(agent, tier, table):
    notes = [{"text": f"Shelf {number} holds maps"} for number in range(30)]
    agent.ok("POST", "/memories/batch", {"items": notes})
    agent.ok("POST", "/conversations", {"turns": [{"speaker": "Bo", **note} for note in notes]})

    (plan,) = plans_of(lambda: agent.recall("maps", tiers=[tier]), f'"{table}"."id" IN')

    assert re.search(rf"SEARCH {table} USING INDEX \w+ \([^)]*\bid=\?\)", plan)


@pytest.mark.parametrize("visible", [access.visible_memories, access.visible_conversations, access.visible_proposals])
def test_a_list_of_ids_is_looked_up_in_a_workspace_of_any_size(agent, visible):
    assert "AND id=?" in visible(agent.actor).filter(pk__in=[uuid4() for _ in range(30)]).explain()


def test_everyday_requests_take_no_more_steps_in_a_larger_store(agent, reviewer):
    def steps_among(count):
        notes = [{"text": f"Shelf {count}-{number} holds maps", "user_id": "ann"} for number in range(count)]
        agent.ok("POST", "/memories/batch", {"items": notes})
        agent.recall("maps", user_id="ann")
        steps = {}

        def send(caller, method, path, body=None):
            ticks = []
            connection.connection.set_progress_handler(lambda: ticks.append(1), 10)
            answer = caller.ok(method, path, body)
            connection.connection.set_progress_handler(None, 0)
            steps[method, re.sub(r"[\da-f-]{36}", "ID", path), len(steps)] = len(ticks)
            return answer

        own = f"/memories/{send(agent, 'POST', '/memories', {'text': f'{count} cats', 'user_id': 'ann'})['id']}"
        send(agent, "PATCH", own, {"text": f"{count} old cats", "version": 1})
        send(agent, "POST", f"{own}/signals", {"kind": "helped"})
        send(agent, "POST", "/context", {"query": "cats", "user_id": "ann"})
        send(agent, "GET", "/memories?user_id=ann&limit=5")
        send(agent, "DELETE", own)
        send(agent, "POST", "/memories", {"text": f"I answer in {count} words", "tier": "identity"})
        (card,) = send(reviewer, "GET", "/proposals")["items"]
        send(reviewer, "POST", f"/proposals/{card['id']}/decision", {"action": "reject"})
        return steps

    few, many = steps_among(10), steps_among(500)

    assert [request for request in few if many[request] > few[request] + 40] == []
