import asyncio
import random
from datetime import timedelta
from typing import TypedDict

import pytest
import time_machine
from django.utils import timezone

from memoryhub.client import Invalid
from memoryhub.memories.usage import flush_recalls
from memoryhub.models import RecallTally
from tests.recipes import recipes

# LangGraph is no dependency of the default suite.
pytestmark = pytest.mark.processes

ANN = ("memories", "ann")
TEA = {"content": "Ann likes green tea", "stars": 4}
VALUES = [
    {},
    TEA,
    {"content": ""},
    {"text": "  padded\n", "size": 1e20, "nul": "\0"},
    {"content": "\0 \ud800"},
    {"kind": "Memory", "content": {"content": "安喜欢喝茶"}},
    {"tags": ["a", {"b": None}], "deep": {"x": 1, "y": 2}},
    {"content": "word " * 3000 + " " * 9000},
    {"content": "Short", "wide": "🦀" * 9000},
]


def store_on(client, **options):
    from memoryhub.client.langgraph import Store

    return Store(client, **options)


@pytest.fixture(autouse=True)
def _no_tracing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")


@pytest.fixture
def store(connect, agent):
    return store_on(connect(agent))


@pytest.fixture
def person(connect, reviewer):
    return connect(reviewer)


def comparable(result):
    if isinstance(result, list):
        return sorted(map(comparable, result))
    return (result.namespace, result.key, repr(result.value)) if hasattr(result, "key") else result


def test_it_answers_as_langgraphs_own_store_does(store):
    from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
    from langgraph.store.memory import InMemoryStore

    model, dice = InMemoryStore(), random.Random(1)
    namespaces = [("a",), ("A",), ("ab",), ("a", "b"), ("a/b",), ("a", "b", "茶 %2F")]
    filters = [None, {"stars": 4}, {"deep": {"x": 1}}, {"tags": ["a", {"b": None}]}, {"stars": {"$ne": 4}}]
    filters += [{"n": {name: 2}} for name in ("$eq", "$gt", "$gte", "$lt", "$lte")]

    def operation():
        namespace, key = dice.choice(namespaces), dice.choice(["b", "b/k", ""])
        condition = MatchCondition(dice.choice(["prefix", "suffix"]), dice.choice([("a",), ("*", "b"), ("b", "*")]))
        return dice.choice(
            [
                *[PutOp(namespace, key, dice.choice(VALUES) | {"n": dice.randrange(4)})] * 2,
                PutOp(namespace, key, None),
                GetOp(namespace, key),
                SearchOp(namespace[: dice.randrange(3)], dice.choice(filters), limit=100),
                ListNamespacesOp(dice.choice([None, (condition,)]), dice.choice([None, 1, 2]), 3, dice.randrange(2)),
            ]
        )

    for _ in range(80):
        ops = [operation() for _ in range(dice.randint(1, 3))]
        # The model goes on listing a namespace that is empty, even one that was only ever read.
        ops.sort(key=lambda op: isinstance(op, GetOp))
        for namespace in [namespace for namespace, items in model._data.items() if not items]:
            del model._data[namespace]
        assert list(map(comparable, store.batch(ops))) == list(map(comparable, model.batch(ops)))


def test_each_value_replaces_the_last_exactly(store):
    for value in VALUES:
        store.put(ANN, "k", value)
        assert repr(store.get(ANN, "k").value) == repr(value)


def test_a_bad_put_names_its_cause_and_keeps_the_value(store):
    store.put(ANN, "k", TEA)
    with pytest.raises(TypeError, match="not JSON serializable"):
        store.put(ANN, "k", {"at": object()})
    with pytest.raises(Invalid, match="at most 1024 bytes"):
        store.put(ANN, "k" * 1024, TEA)
    assert [item.value for item in store.search(())] == [TEA]


def test_a_query_ranks_within_the_namespace(store, agent):
    agent.remember("Tea")
    store.put(ANN, "ferry", {"content": "Ann takes the early ferry"})
    store.put(ANN, "unindexed", {"content": "Ann has tea at noon"}, index=False)
    store.put(ANN, "tea", TEA)
    store.put(("memories", "bo"), "tea", {"content": "Tea, tea"})
    found = store.search(ANN, query="tea")
    assert [(item.key, bool(item.score)) for item in found] == [("tea", True), ("ferry", False), ("unindexed", False)]
    assert [item.key for item in store.search(ANN, query="tea", limit=1)] == ["tea"]
    assert [item.key for item in store.search(ANN, offset=1, limit=1)] == ["unindexed"]
    assert [item.key for item in store.search(ANN, filter={"stars": {"$gt": 3}})] == ["tea"]


ARTICLE = {
    "title": "Kayak hire",
    "body": "Open daily.\nParking at C:\\new is free",
    "content": "Walnut",
    "meta": {"place": "Quayside", "year": 2031, "tags": ["otters", "herons"]},
    "parts": [{"text": "Lifejackets"}, {"text": "Paddles"}],
}
WORDS = ["kayak", "parking", "walnut", "quayside", "2031", "otters", "herons", "lifejackets", "paddles"]


@pytest.mark.parametrize(
    ("index", "found"),
    [
        (None, "walnut"),
        (["title", "body"], "kayak parking"),
        (["missing", "title", "title"], "kayak"),
        (["meta.place"], "quayside"),
        (["meta.year"], "2031"),
        (["meta.tags"], "otters herons"),
        (["parts[-1].text"], "paddles"),
        (["parts[*].text"], "lifejackets paddles"),
        (["{title,meta.place}"], "kayak quayside"),
        (["$"], " ".join(WORDS)),
    ],
    ids=str,
)
def test_the_indexed_fields_are_searched_and_no_others(store, index, found):
    store.put(ANN, "k", ARTICLE, index=index)
    assert [word for word in WORDS if store.search(ANN, query=word)[0].score] == found.split()
    assert repr(store.get(ANN, "k").value) == repr(ARTICLE)


@pytest.mark.parametrize("index", [["*"], ["content"], ["tags[*]", "deep"]], ids=str)
def test_any_value_reads_back_whatever_is_indexed(store, index):
    for value in [*VALUES, {"a.b": "Tea", "a": {"b": "Cake"}}, {"\0": "Tea"}, {"tags": list(range(1500))}]:
        store.put(ANN, "k", value, index=index)
        assert repr(store.get(ANN, "k").value) == repr(value)


def test_a_reviewers_edit_of_an_indexed_field_shows(store, person):
    store.put(ANN, "k", ARTICLE, index=["title", "parts[0].text"])
    (memory,) = person.list()
    person.update(memory.id, version=1, text=memory.text.replace("Lifejackets", "Helmets"))
    assert store.get(ANN, "k").value == ARTICLE | {"parts": [{"text": "Helmets"}, {"text": "Paddles"}]}
    person.update(memory.id, version=2, text="Kayaks are for hire")
    assert store.get(ANN, "k").value == {"content": "Kayaks are for hire"}


def test_what_lies_outside_the_namespace_neither_hides_a_match_nor_counts_as_used(store, agent):
    agent.remember("Green tea")
    store.put(("memories", "anna"), "tea", {"content": "Green tea, green tea"})
    store.put(ANN, "tea", TEA)
    assert store.search(ANN, query="green tea")[0].score > 0
    flush_recalls()
    assert [tally.memory.text for tally in RecallTally.objects.all()] == [TEA["content"]]


@pytest.mark.parametrize(
    ("value", "edit", "expected"),
    [
        (TEA, "Ann likes oolong", TEA | {"content": "Ann likes oolong"}),
        ({"content": {"content": "Tea"}}, "Oolong", {"content": {"content": "Oolong"}}),
        ({"drink": "tea"}, '{"drink": "oolong"}', {"drink": "oolong"}),
        ({"drink": "tea"}, "Ann likes oolong", {"content": "Ann likes oolong"}),
    ],
)
def test_a_reviewers_edit_and_deletion_show(store, person, value, edit, expected):
    store.put(ANN, "k", value)
    (memory,) = person.list(address="langgraph:memories/ann/k")
    person.update(memory.id, version=1, text=edit)
    assert store.get(ANN, "k").value == expected
    person.forget(memory.id)
    assert (store.get(ANN, "k"), store.search(ANN), store.list_namespaces()) == (None, [], [])


def test_a_held_put_is_read_by_its_writer_by_key_and_by_nothing_else(store, team, connect, person):
    from memoryhub.client.langgraph import ReviewWarning

    other = store_on(connect(team.add_agent("pilot")))
    team.set_policy(review_everything=True)
    approved = []
    for value in (TEA, {"content": "Ann likes oolong tea"}, None):
        with pytest.warns(ReviewWarning, match="held"):
            store.put(ANN, "k", value)
        assert getattr(store.get(ANN, "k"), "value", None) == value
        assert [item.value for item in store.search(ANN, query="tea")] == approved
        assert [item.value for item in [other.get(ANN, "k")] if item] == approved
        person.decide(next(person.proposals()).id, "approve")
        approved = [value]
    assert other.get(ANN, "k") is None


def test_an_item_expires(store):
    store.put(ANN, "brief", TEA, ttl=5)
    store.put(ANN, "renewed", TEA, ttl=5)
    store.put(ANN, "renewed", TEA)
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        assert [item.key for item in store.search(ANN)] == ["renewed"]
        store.put(ANN, "brief", TEA)
        assert store.get(ANN, "brief").value == TEA


def later(minutes):
    return time_machine.travel(timezone.now() + timedelta(minutes=minutes))


@pytest.mark.parametrize("value", [TEA, {"content": "word " * 3000}], ids=["short", "in pieces"])
def test_an_item_lasts_its_ttl_from_the_last_read(store, value):
    for key in ("got", "found", "peeked at", "passed over"):
        store.put(ANN, key, value | {"name": key}, ttl=10)
    with later(8):
        store.get(ANN, "got")
        store.search(ANN, offset=1, limit=1)
        store.get(ANN, "peeked at", refresh_ttl=False)
        store.search(ANN, refresh_ttl=False)
    with later(17.9):
        kept = [item.value for item in store.search(ANN, refresh_ttl=False)]
        assert kept == [value | {"name": "got"}, value | {"name": "found"}]
    with later(19.5):
        assert store.search(ANN) == []


def test_frequent_reads_make_few_versions(store, person):
    store.put(ANN, "k", TEA, ttl=600)
    for minutes in range(1, 20):
        with later(minutes):
            store.get(ANN, "k")
    assert [memory.version for memory in person.list()] == [2]


def test_a_token_that_cannot_write_still_reads_an_item_with_a_ttl(store, team, connect):
    store.put(ANN, "k", TEA, ttl=10)
    with later(8):
        assert store_on(connect(team.add_agent("pilot", read_only=True))).get(ANN, "k").value == TEA


def test_an_extension_that_needs_a_reviewer_is_asked_for_once(store, person):
    store.put(ANN, "k", TEA, ttl=10)
    (memory,) = person.list()
    person.update(memory.id, version=1, text="Ann likes oolong")
    asked = set()
    for minutes in (2, 4, 6):
        with later(minutes):
            assert store.get(ANN, "k").value == store.search(ANN)[0].value == TEA | {"content": "Ann likes oolong"}
            asked |= {proposal.id for proposal in person.proposals()}
    assert len(asked) == 1


def test_a_read_leaves_a_held_put_as_it_is(store, team):
    from memoryhub.client.langgraph import ReviewWarning

    store.put(ANN, "k", TEA, ttl=10)
    team.set_policy(review_everything=True)
    with pytest.warns(ReviewWarning):
        store.put(ANN, "k", {"content": "Ann likes oolong"}, ttl=10)
    with later(5):
        assert store.search(ANN)[0].value == TEA
        assert store.get(ANN, "k").value == {"content": "Ann likes oolong"}


def test_a_namespace_can_name_the_user(connect, agent):
    store = store_on(connect(agent), user_at=1)
    store.put(ANN, "k", TEA)
    assert (agent.recall("tea", user_id="ann"), agent.recall("tea", user_id="bo")) == ([TEA["content"]], [])
    assert (store.list_namespaces(prefix=ANN), store.search(("memories",))) == ([ANN], [])


class Chat(TypedDict):
    said: str
    known: list[str]


def test_the_recipe_and_a_graph_against_a_server(hub, monkeypatch, capsys):
    from langgraph.graph import START, StateGraph

    monkeypatch.setenv("MEMORYHUB_TOKEN", hub.token("--agent", "scribe"))
    monkeypatch.setenv("MEMORYHUB_URL", hub.serve().url)
    names = {}
    exec(recipes("api.md")[2], names)
    assert capsys.readouterr().out == "{'content': 'Ann takes the 07:40 ferry'}\n"

    async def note(state, runtime):
        await asyncio.gather(*(runtime.store.aput(ANN, "latest", {"content": state["said"], "n": n}) for n in range(4)))

    def look_up(state, runtime):
        return {"known": [item.value["content"] for item in runtime.store.search(ANN, query="kayak")]}

    graph = StateGraph(Chat).add_sequence([note, look_up]).add_edge(START, "note").compile(store=names["store"])
    answer = asyncio.run(graph.ainvoke({"said": "Ann owns a kayak"}))
    assert answer["known"] == ["Ann owns a kayak", "Ann takes the 07:40 ferry"]
    assert len(list(names["Client"]().list())) == 2
