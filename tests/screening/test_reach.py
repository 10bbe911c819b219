"""No column of free text takes a secret, through any door."""

import json
import logging

import pytest
from django.apps import apps

from memoryhub.backups.tables import latest_schema
from memoryhub.errors import Invalid
from memoryhub.mcp.tools import call_tool
from memoryhub.models import Memory
from memoryhub.screening.secrets import MASK
from tests.backups.helpers import back_up, plain_bytes
from tests.erasure.helpers import archive, tables_holding, turns_of
from tests.erasure.test_reach import FREE_TEXT
from tests.files.exporting.helpers import as_file, counts, exported, imported, records
from tests.mem0.door import Door

VALUE = "fake-pw-123"
SECRET = f"DB password is {VALUE}"
KEY = "ghp_" + "Fake0" * 8
PEM = "-----BEGIN {0}-----\n{1}\n-----END {0}-----".format("PRIVATE KEY", "Fake0" * 12)
PGP = "-----BEGIN {0}-----\n\n{1}\n{1}\n=abcd\n-----END {0}-----".format("PGP PRIVATE KEY BLOCK", "Fake0" * 12)

MEMORY = {
    **dict.fromkeys(("text", "user_id", "agent_id", "run_id", "source_ref", "basis", "applies_when", "arc"), SECRET),
    "address": SECRET,
    "tags": ["ok", SECRET],
    "metadata": {"db": [{"password": VALUE}]},
    "lesson": {"cases": [SECRET]},
    "question": {"raw_value": SECRET},
}
# A new column of free text belongs in one of these, and if a caller can fill it, in a test below.
SCREENED = {
    "Comment": {"text"},
    "Conversation": {"ref", "title", "traits", "user_id", "agent_id", "run_id"},
    "Decision": {"note"},
    "FileLine": {"path"},
    "Memory": set(MEMORY),
    "Proposal": {"details"},
    "Signal": {"note", "source_ref"},
    "Turn": {"text", "speaker", "ref"},
    "Version": {*MEMORY, "note"},
}
MADE_BY_THE_SERVER = {
    "AuditEntry": {"ids"},
    "Changeset": {"rewound_agent"},
    "Decision": {"action"},
    "Erasure": {"targets"},
    "FileLine": {"folder", "key", "words"},
    "Imprint": {"content", "fingerprint", "key"},
    "Judgement": {"key", "rule", "scores"},
    "Memory": {"repeat_key"},
    "Notice": {"subject", "details"},
    "Proposal": {"rule", "assignee", "user_id"},
    "ProposalItem": {"peers", "scores", "span"},
    "Signal": {"claim"},
    # A large withdrawal has its reference until it is checked, and only one that screened rows already have.
    "Withdrawal": {"digest", "error", "source", "target", "tasks", "undone_by"},
    "WithdrawnClaim": {"claim", "user_key"},
}


@pytest.fixture(autouse=True)
def _leaves_no_trace(db, caplog):
    caplog.set_level(logging.DEBUG, logger="memoryhub")
    yield
    logged = "".join(map(caplog.handler.format, caplog.get_records("call")))
    assert (tables_holding(VALUE), tables_holding("fake0fake0")) == ([], [])
    assert VALUE not in logged


def assert_refused(response, field, kind="a password"):
    assert (response.status_code, VALUE in response.text, KEY in response.text) == (422, False, False)
    assert response.json()["detail"].startswith(f"{field}: This seems to hold {kind}")


def with_secret_in(field):
    return {"text": "Ann has a cat", field: MEMORY[field]} | (
        {"kind": field} if field in ("lesson", "question") else {}
    )


def test_every_column_of_free_text_is_screened_or_made_by_the_server():
    for name in {table.model._meta.object_name for table in latest_schema().tables} - {"Workspace"}:
        fields = apps.get_model("memoryhub", name)._meta.fields
        free = {field.name for field in fields if isinstance(field, FREE_TEXT) and not field.choices}
        assert free - {"actor_name", "author_name"} == SCREENED.get(name, set()) | MADE_BY_THE_SERVER.get(
            name, set()
        ), name


@pytest.mark.slow
def test_every_field_of_a_memory_is_refused_when_written_and_when_edited(reviewer):
    memory = reviewer.remember("Ann has a cat")
    for field in MEMORY:
        assert_refused(reviewer.send("POST", "/memories", with_secret_in(field)), field)
        if field != "user_id":
            assert_refused(reviewer.edit(memory, **with_secret_in(field)), field)
    assert_refused(reviewer.edit(memory, text="Ann has a dog", note=SECRET), "note")
    assert_refused(reviewer.edit(memory, metadata={KEY: 1}), "metadata", "an API key")


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_refused_value_is_in_no_error_receipt_or_backup(agent):
    texts = [SECRET, f"数据库密码是 {VALUE}", f"Deploy with {KEY}.", f"部署用{KEY}就行"]
    for text, kind in zip(texts, ["a password"] * 2 + ["an API key"] * 2, strict=True):
        assert_refused(agent.send("POST", "/memories", {"text": text}), "text", kind)
    body = {"items": [{"text": text} for text in ["Ann has a cat", *texts]] + [{"text": "Hello", KEY: 1}]}

    answer = agent.client.post("/api/v1/memories/batch", body, "application/json", headers={"Idempotency-Key": "one"})
    archive(agent, *texts)

    assert [item.get("text") or item["error"]["status"] for item in answer.json()["items"]] == ["Ann has a cat"] + [
        422
    ] * 5
    receipt, backup = bytes(agent.actor.workspace.receipts.get().answer), plain_bytes(back_up().path)
    for content in (answer.content, receipt, backup):
        assert (b"Ann has a cat" in content, VALUE.encode() in content, b"Fake0" in content) == (True, False, False)


def test_what_only_looks_like_a_secret_is_stored(agent):
    texts = [
        "The fix is in commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b",
        "The order is 0b9f6c1e-58a2-4c7d-9e31-7a5d2c4b8f60",
        "the password is in the team vault",
        "the primary key is order_id",
    ]
    assert [agent.remember(text)["status"] for text in texts] == ["active"] * 4


def test_signals_held_changes_decisions_and_comments_are_refused(agent, reviewer):
    line = agent.remember("I answer briefly", tier="identity")
    (card,) = reviewer.proposals()
    for field in ("note", "source_ref"):
        assert_refused(agent.send("POST", f"/memories/{line['id']}/signals", {"kind": "helped", field: SECRET}), field)
    for field in ("text", "note", "basis", "applies_when"):
        assert_refused(reviewer.decide(card, "approve", **{field: SECRET}), field)
    assert_refused(reviewer.decide(card, "approve", contexts={line["id"]: SECRET}), "contexts")
    assert_refused(reviewer.send("POST", f"/proposals/{card['id']}/comments", {"text": SECRET}), "text")
    assert reviewer.decide(card, "approve").status_code == 200
    assert_refused(agent.edit(line, text=SECRET), "text")


def test_an_answer_is_read_with_its_question(agent, reviewer):
    agent.remember("What is the staging password?", kind="question")
    assert_refused(reviewer.decide(reviewer.proposals()[0], "answer", text=VALUE), "text")


@pytest.mark.parametrize(
    "pieces",
    [
        [("The DB password is:", {}), (VALUE, {})],
        [("The DB password", {"after": " ", "runs_on": True}), (f"is {VALUE}", {})],
        [(KEY[:12], {"runs_on": True}), (KEY[12:], {})],
        [("-----BEGIN PRIVATE KEY-----", {}), ("Fake0" * 12, {}), ("-----END PRIVATE KEY-----", {})],
    ],
)
def test_a_file_is_read_across_its_pieces(agent, pieces):
    drafts = [{"text": text, "metadata": {"place": place, **layout}} for place, (text, layout) in enumerate(pieces)]
    assert_refused(agent.send("PUT", "/memories/pieces", {"address": "notes.md", "pieces": drafts}), "pieces", "a")
    assert not Memory.objects.exists()


def test_a_conversation_is_masked_and_the_caller_is_told(agent):
    turns = [{"speaker": KEY, "text": f"{SECRET}, so log in. Password:", "ref": KEY}, {"speaker": "Bo", "text": VALUE}]

    talk = agent.ok("POST", "/conversations", {"title": SECRET, "ref": KEY, "turns": turns})

    assert (talk["secrets_masked"], talk["title"], talk["ref"]) == (6, f"DB password is {MASK}", MASK)
    assert turns_of(agent, talk) == [f"DB password is {MASK}, so log in. Password:", MASK]
    assert archive(agent, "Good morning")["secrets_masked"] == 0
    for label in ("user_id", "agent_id", "run_id"):
        response = agent.send("POST", "/conversations", {"turns": turns, label: KEY})
        assert (response.status_code, response.json()["detail"]) == (422, f"{label}: Must not hold a secret (api_key).")


def test_mcp_refuses_a_memory_and_masks_a_conversation(agent):
    with pytest.raises(Invalid, match="text: This seems to hold a password"):
        call_tool("remember", {"text": SECRET}, actor=agent.actor)
    answer = call_tool("archive_conversation", {"turns": [{"speaker": "Bo", "text": SECRET}]}, actor=agent.actor)
    assert answer.message.endswith("Secrets were masked in it: 1.")


def test_mem0_makes_no_memory_of_a_secret(agent):
    door, said = Door(agent), f"I live in Lyon. My {SECRET}."

    answer = door.add(said, user_id="ann")

    assert ([one["memory"] for one in answer["results"]], answer["secrets_masked"]) == (["I live in Lyon."], 1)
    for more in ({"messages": said, "infer": False}, {"messages": "Hi", "metadata": {"note": SECRET}}):
        status, detail = door.refusal("POST", "/v3/memories/add/", {"user_id": "ann", **more})
        assert (status in (400, 422), "a password" in detail, VALUE in detail) == (True, True, False)


@pytest.mark.parametrize("options", [(), ("--dry-run",)])
@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", f"text,tags\nAnn has a cat,{SECRET}\nAnn has a cat,\n{SECRET},\n", {"created": 1, "rejected": 2}),
        ("a.csv", f"text,{KEY}\nAnn has a cat,\nBo has a dog,1\n", {"created": 1, "rejected": 1}),
        ("a.txt", f"Ann has a cat\n\n{PEM}\n\nBo has a dog\n", {"created": 2, "rejected": 1}),
        ("a.md", f"# Harbour\n\n{'word ' * 1995}DB password is {VALUE} (staging)\n", {"rejected": 2}),
        ("a.md", f"- Ann has a cat\n\n{PGP}\n\n- Bo has a dog\n", {"created": 2, "rejected": 1}),
        ("a.txt", f"Ann has a cat\nWifi password:\n{VALUE}\n", {"created": 1, "rejected": 1}),
    ],
    ids=["rows", "header", "key", "cut", "key with a blank line", "value under its label"],
)
def test_an_import_rejects_only_the_record(team, name, content, expected, options):
    report = imported(team, content.encode(), *options, name=name)
    assert (counts(report), VALUE in json.dumps(report), "Fake0" in json.dumps(report)) == (expected, False, False)


@pytest.mark.slow
def test_an_imported_transcript_is_masked_even_where_a_turn_is_cut(team):
    text = f"{'word ' * 19996}My DB password is {VALUE} (staging)"
    chat = {"uuid": "one", "name": SECRET, "chat_messages": [{"uuid": "m", "sender": "human", "text": text}]}
    for options in (("--dry-run",), ()):
        report = imported(team, json.dumps([chat]).encode(), *options, name="conversations.json")
        assert (counts(report), VALUE in json.dumps(report)) == ({"created": 1}, False)
        assert "Secrets in conversations are masked" in json.dumps(report["warnings"])
    assert team.workspace.conversations.get().turns.last().text == f"{MASK} (staging)"


@pytest.mark.slow
def test_our_own_export_is_screened_in_every_version_signal_and_turn(team, agent, outsiders):
    archive(agent, "Here is PLANTED")
    agent.edit(agent.remember("Here is PLANTED"), text="Ann has a cat")
    agent.signal(agent.remember("Bo has a dog"), "helped", note="Here is PLANTED")
    agent.remember("Cy keeps bees")
    lines = json.loads(json.dumps(records(exported(team))).replace("PLANTED", KEY))

    report = imported(outsiders, as_file(lines))

    assert (counts(report), KEY in json.dumps(report)) == ({"created": 2, "rejected": 2}, False)
    assert outsiders.workspace.conversations.get().turns.get().text == f"Here is {MASK}"
