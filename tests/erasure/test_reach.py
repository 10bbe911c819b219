import pytest
from django.apps import apps
from django.db import models

from memoryhub.backups.tables import latest_schema
from memoryhub.erasure.blanking import BLANK
from memoryhub.erasure.ledger import ledger_path, read_ledger
from memoryhub.models import AuditEntry, Memory, Version
from memoryhub.search.index_cache import _loaded, drop_outdated
from memoryhub.vocabulary import Status
from tests.erasure.helpers import archive, erase, tables_holding, turns_of

# A new column of free text belongs in one of these, and if it can hold a memory's words, in `erasure/blanking.py`.
ERASED = {
    "Comment": {"text"},
    "Conversation": {"ref", "title", "traits"},
    "Decision": {"note"},
    "FileLine": {"path"},
    "Imprint": {"content", "fingerprint"},
    "Judgement": {"key"},
    "Memory": {*BLANK, "repeat_key"},
    "Proposal": {"details"},
    "SearchEntry": {"terms", "digest", "speaker"},
    "Embedding": {"vector", "digest"},
    "Signal": {"claim", "note", "source_ref"},
    "Turn": {"text", "speaker", "ref"},
    "Version": {*BLANK, "note"},
    "WithdrawnClaim": {"claim"},
}
WORDLESS = {
    "AuditEntry": {"ids"},
    "Decision": {"action"},
    "Embedding": {"space"},
    "Erasure": {"targets"},
    "FileLine": {"folder", "key", "words"},
    "Imprint": {"key"},
    "Judgement": {"rule", "scores"},
    "Notice": {"subject", "details"},
    "Proposal": {"rule"},
    "ProposalItem": {"peers", "scores", "span"},
    "Withdrawal": {"digest", "error", "source", "target", "tasks", "undone_by"},
    "WithdrawnClaim": {"user_key"},
}
LABELS = {"actor_name", "author_name", "assignee", "user_id", "agent_id", "run_id", "rewound_agent"}
FREE_TEXT = (models.CharField, models.TextField, models.JSONField, models.BinaryField)


def test_every_column_of_free_text_is_erased_or_known_to_be_wordless():
    stored = {table.model._meta.object_name for table in latest_schema().tables} - {"Workspace"}
    for name in stored | {"SearchEntry", "Embedding"}:
        fields = apps.get_model("memoryhub", name)._meta.fields
        free = {field.name for field in fields if isinstance(field, FREE_TEXT) and not field.choices}
        assert free - LABELS == ERASED.get(name, set()) | WORDLESS.get(name, set()), name


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_erasing_one_side_of_a_merge_leaves_its_words_in_no_table(team, agent, reviewer):
    first = agent.remember("Quokka leads the design team.", tags=["quokka"], metadata={"who": "quokka"})
    second = agent.remember("Quokka now leads the design team.", source_ref="quokka.md")
    reviewer.decide(team.scan()[0], "approve", keep=first["id"], note="Quokka, twice")
    reviewer.signal(first, "matters", note="Ask Quokka")
    agent.edit(first, text="Quokka leads the whole company.")
    assert len(tables_holding("quokka")) == 6
    assert reviewer.send("DELETE", f"/memories/{second['id']}", erase="true").status_code == 403

    assert team.admin.send("DELETE", f"/memories/{second['id']}", erase="true").status_code == 204

    assert (tables_holding("quokka"), agent.recall("design team")) == ([], [])
    assert agent.send("GET", f"/memories/{first['id']}").status_code == 404
    (merge,) = reviewer.proposals(status="applied")
    assert reviewer.undo(merge).status_code == 409


@pytest.mark.slow
def test_erasure_reaches_what_an_undone_merge_had_copied(team, agent, reviewer):
    kept = agent.remember("Ingrid leads the design team.")
    erased = agent.remember("Ingrid now leads the design team.", source_ref="quokka.md", tags=["quokka"])
    agent.signal(erased, "helped", note="Quokka asked")
    (merge,) = team.scan()
    reviewer.decide(merge, "approve", keep=kept["id"])
    reviewer.undo(merge)

    team.admin.ok("DELETE", f"/memories/{erased['id']}", erase="true")

    assert (tables_holding("quokka"), agent.recall("Ingrid")) == ([], [kept["text"]])


def test_erasure_reaches_the_cases_that_other_lessons_inherited(team, reviewer):
    common = {"kind": "lesson", "applies_when": "imports", "basis": "Seen"}
    erased = reviewer.remember("Read day first", source_ref="quokka.csv", **common)
    child = reviewer.remember("Check dates", lesson={"derived_from": [erased["id"]], "cases": ["own.csv"]}, **common)
    reviewer.remember("Check everything", lesson={"derived_from": [child["id"]]}, **common)

    team.admin.ok("DELETE", f"/memories/{erased['id']}", erase="true")

    details = reviewer.read(child)["lesson"]
    assert (tables_holding("quokka"), details["cases"], details["derived_from"]) == ([], ["own.csv"], [])


@pytest.mark.slow
def test_a_wording_made_for_a_merge_goes_even_after_the_merge_was_undone(team, agent, reviewer):
    kept = agent.remember("Ingrid leads the design team.")
    erased = agent.remember("Ingrid now leads the design team.")
    (merge,) = team.scan()
    reviewer.decide(merge, "approve", keep=kept["id"], text="Ingrid Quokka leads the design team.")
    reviewer.undo(merge)

    erase(team, erased)

    assert (tables_holding("quokka"), reviewer.read(kept)["text"]) == ([], kept["text"])


@pytest.mark.slow
def test_a_former_survivor_that_still_has_the_merged_wording_goes_too(team, agent, reviewer):
    kept = agent.remember("Ingrid leads the design team.")
    erased = agent.remember("Ingrid now leads the design team.")
    reviewer.decide(team.scan()[0], "approve", keep=kept["id"], text="Ingrid Quokka leads the design team.")
    reviewer.edit(erased, status="active")

    assert team.admin.ok("GET", f"/memories/{erased['id']}/erasure")["memory_ids"] == [kept["id"], erased["id"]]
    erase(team, erased)

    assert tables_holding("quokka") == []


@pytest.mark.parametrize("status", [Status.DISABLED, Status.REJECTED, Status.SUPERSEDED])
def test_an_exact_copy_that_was_set_aside_goes_too(team, agent, status):
    Memory.objects.filter(pk=agent.store("Quokka has a cat").id).update(status=status)
    again = agent.remember("Somebody has a cat")
    agent.edit(again, text="Quokka has a cat")

    erase(team, again)

    assert tables_holding("quokka") == []


def test_a_copy_in_the_trash_goes_too_but_not_another_users(team, agent):
    discarded = agent.remember("Quokka has a cat", user_id="ann")
    agent.ok("DELETE", f"/memories/{discarded['id']}")
    again, others = agent.remember("Quokka has a cat", user_id="ann"), agent.remember("Quokka has a cat", user_id="bo")

    erase(team, again)

    assert {str(version.memory_id) for version in Version.objects.exclude(text="")} == {others["id"]}


def test_the_source_turns_go_only_if_asked_and_the_others_stay(team, agent):
    talk = archive(agent, "Good morning", "My quokka is called Pim", "我的狗叫旺財", "See you")
    first = agent.remember("Bo's quokka is called Pim", conversation_id=talk["id"])
    second = agent.remember("Bo 的狗叫旺财", conversation_id=talk["id"])

    erase(team, second)
    erase(team, first, sources="true")

    assert turns_of(agent, talk) == ["Good morning", "", "我的狗叫旺財", "See you"]
    assert (tables_holding("quokka"), agent.recall("quokka", tiers=["archive"])) == ([], [])


def test_sources_without_erase_is_refused(team, agent):
    memory = agent.remember("Ann has a cat")
    assert team.admin.send("DELETE", f"/memories/{memory['id']}", sources="true").status_code == 422
    assert agent.read(memory)["status"] == "active"


@pytest.mark.slow
def test_one_action_erases_everything_about_a_user(team, agent, reviewer, outsiders):
    user = "quokka@example.com"
    shared, others = agent.remember("Deploys are on Tuesday"), agent.remember("Bo likes tea", user_id="bo")
    namesake = outsiders.agent.remember("Likes tea", user_id="quokka")
    talk = archive(agent, "I am Quokka", user_id=user, title="Quokka's chat", run_id="quokka-1")
    agent.remember("Deploys are on Thursday", user_id=user, run_id="quokka-1")
    trashed = agent.remember("Quokka has a cat", conversation_id=talk["id"])
    agent.ok("DELETE", f"/memories/{trashed['id']}")
    erase(team, agent.remember("Erased before", user_id=user))
    pinned = team.add_agent("helper", pinned_user_id=user)
    pinned.signal(shared, "helped", note="Quokka asked")
    team.scan()
    assert reviewer.send("POST", "/erasures", {"user_id": user}).status_code == 403

    made = team.admin.ok("POST", "/erasures", {"user_id": user})

    assert made["counts"] == {"memories": 2, "conversations": 1, "turns": 0, "signals": 1}
    assert (tables_holding("quokka@"), tables_holding("quokka-1"), tables_holding("quokka ")) == (["Token"], [], [])
    assert (agent.read(shared)["conflicts_with"], reviewer.proposals()) == ([], [])
    assert [agent.read(others)["text"], outsiders.agent.read(namesake)["text"]] == ["Bo likes tea", "Likes tea"]
    assert b"quokka" not in ledger_path().read_bytes().lower()
    assert team.admin.ok("POST", "/erasures", {"user_id": user}) == made


@pytest.mark.parametrize("user_id", ["", "  "])
def test_erasing_nobody_is_refused(team, agent, user_id):
    memory = agent.remember("Deploys are on Tuesday")
    assert team.admin.send("POST", "/erasures", {"user_id": user_id}).status_code == 422
    assert agent.read(memory)["text"] == memory["text"]


@pytest.mark.parametrize("typed", ["quokka", "quokka ", "\u3000quokka"])
def test_spaces_around_a_user_id_do_not_count(team, agent, typed):
    for stored in ("quokka", " quokka\t", "quokka 2"):
        agent.remember("Likes tea", user_id=stored)

    assert team.admin.ok("POST", "/erasures", {"user_id": typed})["counts"]["memories"] == 2
    assert [one.user_id for one in Memory.objects.filter(user_id__contains="quokka")] == ["quokka 2"]


def test_an_erasure_that_is_sent_twice_is_one(team, agent):
    memory, talk = agent.remember("Ann has a cat"), archive(agent, "Hello")
    agent.remember("Likes tea", user_id="bo")

    for _time in range(2):
        erase(team, memory)
        team.admin.ok("DELETE", f"/conversations/{talk['id']}", erase="true")
        team.admin.ok("POST", "/erasures", {"user_id": "bo"})

    assert len(read_ledger(ledger_path())) == AuditEntry.objects.filter(event__endswith=".erased").count() == 3


def test_a_user_who_came_back_is_erased_anew(team, agent):
    for _time in range(2):
        agent.remember("Likes tea", user_id="quokka")
        team.admin.ok("POST", "/erasures", {"user_id": "quokka"})

    assert (len(read_ledger(ledger_path())), tables_holding("quokka")) == (2, [])


def test_who_and_when_remain(team, agent, reviewer):
    memory = agent.remember("Ann has a cat")

    erase(team, memory)

    (erasure,) = team.admin.ok("GET", "/erasures")["items"]
    assert (erasure["actor_name"], erasure["counts"]["memories"]) == ("harbour-admin", 1)
    assert list(Version.objects.order_by("number").values_list("actor_name", "event")) == [
        ("scribe", "memory.created"),
        ("harbour-admin", "memory.erased"),
    ]
    assert AuditEntry.objects.get(event="memory.erased").ids == [memory["id"], erasure["id"]]
    assert reviewer.send("GET", "/erasures").status_code == 403


def test_a_process_lets_go_of_the_words_without_another_search(team, agent):
    memory = agent.remember("Quokka has a cat")
    agent.recall("cat")
    drop_outdated()
    assert _loaded

    erase(team, memory)
    drop_outdated()

    assert not _loaded
