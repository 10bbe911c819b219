"""What a stranger is told must not depend on what others keep."""

import re
from unittest.mock import patch

import pytest
from django.utils import timezone

from memoryhub.models import AuditEntry, Conversation, Memory, Signal, User, Version
from tests.access.changes import rolled_back
from tests.access.rows import EVERYONE, MEMBERS, NO_ONE, READERS, Row
from tests.access.table import TABLE
from tests.access.visitors import Visitor, mcp_in_this_transaction
from tests.mcp.clients import call

pytestmark = pytest.mark.slow

TURNS = [{"speaker": "Ann", "text": "My parrot is from Zanzibar"}]
LESSON = {"kind": "lesson", "applies_when": "At night", "basis": "It flew away"}
# They differ from one request to the next, whatever is stored.
FRESH = re.compile(r'\b[A-Za-z0-9]{64}\b|name="(token|invitation)_id" value="[^"]+"')
# Which words are rare is reckoned for each user, over the memories of all their agents.
SCORE = re.compile(r'"score": ?[\d.]+')

pinned_to = pytest.mark.parametrize("label", ["user_id", "agent_id"])


def plant(team, **owner):
    agent = team.agent
    conversation = agent.ok("POST", "/conversations", {"turns": TURNS, **owner})
    agent.remember("The parrot is from Zanzibar", conversation_id=conversation["id"], run_id="trip", **owner)
    agent.remember("The parrot show is on Thursday", **owner)
    agent.remember("Shut the parrot's cage", **LESSON, **owner)
    team.reviewer.remember("I look after a parrot", tier="identity", **owner)
    agent.ok("PUT", "/memories/pieces", {"address": "/notes/a.md", "pieces": [{"text": "Parrots eat figs"}], **owner})
    team.scan()


def all_that_it_can_read(visitor, ids):
    def can_be_asked(row):
        takes = set(re.findall(r"{(\w+)}", f"{row.path} {row.body}"))
        return row.allowed not in (EVERYONE, NO_ONE) and visitor.has_key_to(row.door) and takes <= ids.keys()

    rows = [row for row in TABLE if can_be_asked(row) and not row.should_write and not row.given]
    # That page draws a new seed each time.
    rows = [row for row in rows if row.path != "/account/two-factor/"]
    rows.append(Row(READERS, "GET /api/v1/memories/pieces?address_prefix=/notes"))
    # Its own recalls must not be counted either.
    with mcp_in_this_transaction(), rolled_back(), patch("memoryhub.memories.usage._buffer", {}):
        return {f"{row.request} {row.body}": FRESH.sub("", visitor.send(row, ids).text) for row in rows}


def test_another_workspace_changes_no_page_and_no_answer(team, outsiders, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    own = outsiders.agent.remember("The parrot show is on Tuesday", user_id="ann")
    outsiders.scan()
    visitor = Visitor(token=outsiders.admin.token, user=User.objects.get(username="elsewhere-admin"))
    ids = {"slug": "elsewhere", "user": "ann", "memory": own["id"]}
    before = all_that_it_can_read(visitor, ids)

    plant(team, user_id="ann")
    assert sum(row.allowed == MEMBERS and f"{row.request} {row.body}" in before for row in TABLE) > 15
    assert all_that_it_can_read(visitor, ids) == before


@pinned_to
def test_what_is_beyond_a_pin_changes_no_answer(team, agent, label, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    shared = agent.remember("The parrot show is on Tuesday")
    team.scan()
    visitor = Visitor(token=team.add_agent("scribe", **{f"pinned_{label}": "scribe"}).token)

    def answers():
        read = all_that_it_can_read(visitor, {"user": "scribe", "memory": shared["id"]})
        return read if label == "user_id" else {request: SCORE.sub("", text) for request, text in read.items()}

    before = answers()
    plant(team, **{label: "ann"})
    assert agent.read(shared)["conflicts_with"]
    assert sum(shared["text"] in text for text in before.values()) > 8
    assert answers() == before


@pinned_to
def test_a_shared_memory_names_nothing_beyond_a_pin(team, agent, reviewer, label):
    anns, pinned = {label: "ann"}, team.add_agent("phone", **{f"pinned_{label}": "bo"})
    conversation = agent.ok("POST", "/conversations", {"turns": TURNS, **anns})
    lesson = reviewer.remember("Shut the cage", **LESSON, lesson={"traces": [conversation["id"]]})
    shared = agent.remember("Standup is on Tuesday")
    agent.edit(shared, conversation_id=conversation["id"])
    agent.signal(shared, "misled", note="Not in Zanzibar", source_ref="Zanzibar")
    private = agent.remember("Standup is on Thursday", **anns)
    (card,) = (card for card in team.scan() if card["kind"] == "conflict")
    reviewer.decide(card, "keep", keep=private["id"], note="She is in Zanzibar on Tuesdays")

    def seen_by(caller):
        paths = [f"/memories/{one['id']}{part}" for one in (shared, lesson) for part in ("", "/versions", "/signals")]
        answers = [caller.ok("GET", path) for path in paths]
        answers += [caller.ok("GET", "/memories", status="superseded"), caller.ok("POST", "/recall", {"query": "cage"})]
        return [secret for secret in ("Zanzibar", private["id"], conversation["id"]) if secret in str(answers)]

    assert (len(seen_by(agent)), seen_by(pinned)) == (3, [])


@pinned_to
def test_the_same_words_address_and_key_meet_nothing_of_anothers(team, label):
    ann, bo = (team.add_agent("scribe", **{f"pinned_{label}": name}) for name in ("ann", "bo"))
    file = {"address": "/notes/a.md", "pieces": [{"text": "Parrots eat figs"}], "read": {}}

    def write(caller):
        body, key = {"text": "I keep a parrot"}, {"Idempotency-Key": "first"}
        return caller.client.post("/api/v1/memories", body, "application/json", headers=key)

    hers = write(ann).json()
    ann.remember("I keep a cat")
    ann.ok("PUT", "/memories/pieces", file)
    his = write(bo)

    assert (his.status_code, his.json()[label]) == (201, "bo")
    assert bo.edit(his.json(), text="I keep a cat").status_code == 200
    assert bo.send("PUT", "/memories/pieces", file).status_code == 200
    assert ann.read(hers) == hers


@pinned_to
def test_a_hidden_id_is_refused_in_the_words_of_an_unknown_one(team, agent, reviewer, label):
    bo = team.add_agent("phone", **{f"pinned_{label}": "bo"})
    conversation = agent.ok("POST", "/conversations", {"turns": TURNS, label: "ann"})
    lesson = reviewer.remember("Shut the cage", **LESSON, **{label: "ann"})

    def refusals(conversation_id, lesson_id):
        links = [{"conversation_id": conversation_id}, {"lesson": {"traces": [conversation_id]}}]
        links.append({"lesson": {"derived_from": [lesson_id]}})
        answers = [bo.send("POST", "/memories", {"text": "Lock it", **LESSON, **link}) for link in links]
        answers += [bo.send("GET", f"/memories/{lesson_id}"), bo.send("GET", f"/conversations/{conversation_id}")]
        return [(answer.status_code, answer.json()["detail"]) for answer in answers]

    unknown = "00000000-0000-7000-8000-000000000000"
    assert refusals(conversation["id"], lesson["id"]) == refusals(unknown, unknown)


@pytest.mark.parametrize("field", ["actor_name", "actor_kind", "token_id", "workspace"])
def test_nobody_can_name_the_author(agent, field):
    assert agent.send("POST", "/memories", {"text": "Bo has a boat", field: "member"}).status_code == 422


def test_labels_and_speakers_do_not_become_the_author(team, agent):
    name, earlier = team.admin.actor.name, list(AuditEntry.objects.values_list("pk", flat=True))
    labels = {"user_id": name, "agent_id": name}
    memory = agent.remember("Bo has a boat", author=name, metadata={"author": name, "actor_id": name}, **labels)
    agent.signal(memory, "helped", source_ref=name)
    call(agent, "remember", text="Bo has a bike", **labels)
    messages = [{"role": "user", "name": name, "content": "I have a red car."}]
    added = agent.client.post("/compat/mem0/v3/memories/add/", {"messages": messages, **labels}, "application/json")

    assert (added.status_code, Memory.objects.count()) == (200, 3)
    for model in (Memory, Version, Signal, Conversation, AuditEntry):
        authors = model.objects.exclude(pk__in=earlier).values_list("actor_kind", "actor_name", "token_id")
        assert set(authors) == {("agent", "scribe", agent.actor.token_id)}
