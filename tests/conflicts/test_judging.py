from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from memoryhub.conflicts.comparing import compare_next
from memoryhub.conflicts.judging import judge_next
from memoryhub.models import Judgement, ModelReport
from memoryhub.search.embedding import embed_next
from tests.erasure.helpers import tables_holding

CAT, NO_KITTEN = "Ann keeps a cat", "Kittens are banned in her flat"
TUESDAY, THURSDAY = "Deploys are on Tuesday", "Deploys are on Thursday"


@pytest.fixture
def by_rules_first(team, monkeypatch, fake_judge):
    def scan():
        with monkeypatch.context() as before_the_download:
            before_the_download.setattr("memoryhub.core.engines.has_judge", lambda: False)
            return team.scan()

    return scan


def kinds(proposals):
    return [proposal["kind"] for proposal in proposals]


@pytest.mark.slow
def test_the_judge_finds_what_shares_no_word_and_sees_each_pair_once(team, agent, fake_judge):
    fake_judge.finds("conflict", CAT, NO_KITTEN)
    first, second = agent.remember(CAT), agent.remember(NO_KITTEN)
    agent.remember("The ferry is slow")
    agent.remember("Bo keeps a cat", user_id="bo", applies_when="never")
    (card,) = team.scan()
    assert (card["kind"], card["memory_ids"]) == ("conflict", [first["id"], second["id"]])

    agent.edit(first, tags=["pets"])

    assert [again["versions"] for again in team.scan()] == [[2, 1]]
    assert fake_judge.seen.count((CAT, NO_KITTEN)) == 1
    assert not any("ferry" in text for pair in fake_judge.seen for text in pair)


def test_the_judge_never_sees_two_users_or_two_contexts(team, agent, fake_judge):
    agent.remember(CAT, user_id="ann")
    agent.remember(NO_KITTEN, user_id="bo")
    agent.remember(TUESDAY, applies_when="project A")
    agent.remember(THURSDAY, applies_when="project B")

    assert (team.scan(), fake_judge.seen) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize(("relation", "left"), [("distinct", []), ("duplicate", ["merge"])])
def test_a_rule_made_card_that_the_judge_overrules_is_withdrawn_for_good(
    team, agent, fake_judge, by_rules_first, relation, left
):
    fake_judge.finds(relation, TUESDAY, THURSDAY)
    memory = agent.remember(TUESDAY)
    agent.remember(THURSDAY)
    assert kinds(by_rules_first()) == ["conflict"]

    assert kinds(team.scan()) == left

    agent.edit(memory, tags=["releases"])
    assert kinds(team.scan()) == left


def test_no_merge_by_the_rules_is_final(team, agent, fake_judge, by_rules_first):
    pair = "Deploys take two hours", "Deploys now take 2 hours"
    fake_judge.finds("conflict", *pair)
    for text in pair:
        agent.remember(text)

    assert (kinds(by_rules_first()), kinds(team.scan())) == (["merge"], ["conflict"])


def test_a_rule_made_card_that_the_judge_confirms_stays(team, agent, fake_judge, by_rules_first):
    fake_judge.finds("conflict", TUESDAY, THURSDAY, 0.97)
    for text in (TUESDAY, THURSDAY):
        agent.remember(text)

    (before,), (after,) = by_rules_first(), team.scan()

    assert (after["id"], before["rule"], after["rule"], after["confidence"]) == (before["id"], "wording", "judge", 0.97)


@pytest.mark.slow
def test_a_larger_rule_made_card_keeps_only_what_the_judge_confirms(team, agent, fake_judge, by_rules_first):
    fake_judge.finds("conflict", TUESDAY, THURSDAY)
    ids = [agent.remember(text)["id"] for text in (TUESDAY, "Deploys are on Monday", THURSDAY)]
    assert [card["memory_ids"] for card in by_rules_first()] == [ids]

    assert [card["memory_ids"] for card in team.scan()] == [ids[::2]]


def test_the_rules_serve_only_while_the_judge_does_not(team, agent, fake_judge, settings):
    for text in (TUESDAY, THURSDAY):
        agent.remember(text)
    assert (compare_next(team.workspace), agent.proposals()) == (False, [])

    ModelReport.objects.create(name=settings.JUDGE_MODEL, error="Its files are damaged.")

    assert (compare_next(team.workspace), kinds(agent.proposals())) == (True, ["conflict"])


@pytest.mark.slow
def test_an_upgraded_store_is_judged_again_after_what_is_new(team, agent, fake_judge, by_rules_first):
    fake_judge.finds("conflict", CAT, NO_KITTEN)
    fake_judge.finds("conflict", "Bo takes the ferry", "Boats scare him")
    for text in (TUESDAY, THURSDAY, CAT, NO_KITTEN, "Bo takes the ferry"):
        agent.remember(text)
    (false_alarm,) = by_rules_first()
    team.workspace.search_entries.update(awaits_judging=False)
    migration = import_module("memoryhub.migrations.0006_trained_judge")
    migration.judge_again(apps, connection.schema_editor())
    agent.remember("Boats scare him")
    embed_next(team.workspace)

    judge_next(team.workspace)
    assert fake_judge.seen == [("Bo takes the ferry", "Boats scare him")]

    cards = team.scan()
    assert (len(cards), false_alarm["id"] in [card["id"] for card in cards]) == (2, False)


def test_siblings_are_lines_of_one_write_under_one_heading(team, agent, fake_judge, monkeypatch):
    weights = fake_judge.calibration.weights
    monkeypatch.setitem(weights, "conflict", {"conflict": 1, "sibling": -9})
    lines = ["Ferry: runs in May", "Ferry: rests in May"]
    fake_judge.finds("conflict", *lines)
    filler = [f"Shelf {number} holds atlases" for number in range(8)]
    for user_id, texts in (("together", lines), ("far", [lines[0], *filler, lines[1]])):
        agent.ok("POST", "/memories/batch", {"items": [{"text": text, "user_id": user_id} for text in texts]})
    for text in lines:
        agent.remember(text, user_id="apart")

    assert sorted(card["user_id"] for card in team.scan()) == ["apart", "far"]


def test_judging_resumes_where_it_stopped(team, agent, fake_judge, monkeypatch):
    for text in (CAT, NO_KITTEN, TUESDAY, THURSDAY):
        agent.remember(text)
    embed_next(team.workspace)
    with monkeypatch.context() as crash:
        crash.setattr("memoryhub.conflicts.judging.CHUNK", 2)
        crash.setattr("memoryhub.conflicts.judging.propose_pairs", lambda *arguments: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            judge_next(team.workspace)
    assert Judgement.objects.count() == 1

    team.scan()

    assert sorted(fake_judge.seen) == [(CAT, NO_KITTEN), (TUESDAY, THURSDAY)]


@pytest.mark.slow
def test_sensitivity_adds_and_removes_cards_without_judging_again(team, agent, fake_judge):
    fake_judge.finds("conflict", CAT, NO_KITTEN, 0.4)
    fake_judge.finds("conflict", "Bo takes the ferry", "Boats scare him", 0.6)
    for text in (CAT, NO_KITTEN, "Bo takes the ferry", "Boats scare him"):
        agent.remember(text)

    def cards_at(level):
        team.admin.ok("PATCH", "/policy", {"sensitivity": {"conflict": level}})
        return len(team.scan())

    assert [cards_at(level) for level in ("normal", "high", "low", "normal", "off")] == [1, 2, 0, 1, 0]
    assert len(fake_judge.seen) == 2
    assert team.admin.send("PATCH", "/policy", {"sensitivity": {"admit": "off"}}).status_code == 422


def test_housekeeping_has_a_sensitivity_too(team, agent):
    agent.remember("ok thanks")
    agent.remember("Bo might like kites", observed_at="2020-01-01")

    def rules_at(level):
        team.set_policy(sensitivity={"prune": level})
        return [card["rule"] for card in team.scan(grace=False)]

    assert [rules_at(level) for level in ("normal", "low", "off")] == [["no_claim", "low_trust"], ["no_claim"], []]


def test_cards_are_ordered_by_risk_and_use(team, agent):
    texts = ["Ingrid leads the design team.", "Ingrid now leads the design team.", TUESDAY, THURSDAY]
    for text in [*texts, "API port is 8443", "API port is 9443"]:
        agent.remember(text)
    idle, used, merge = team.scan()
    assert kinds([idle, used, merge]) == ["conflict", "conflict", "merge"]

    agent.recall("port" if "8443" in used["reason"] else "deploys")
    team.scan()

    first = agent.ok("GET", "/proposals", limit=1)
    rest = agent.proposals(cursor=first["next"])
    assert [card["id"] for card in first["items"] + rest] == [used["id"], idle["id"], merge["id"]]


def test_erasure_reaches_verdicts_and_vectors(team, agent, fake_judge):
    fake_judge.finds("conflict", "Quokka keeps a cat", NO_KITTEN)
    memory = agent.remember("Quokka keeps a cat")
    agent.remember(NO_KITTEN)
    team.scan()
    assert Judgement.objects.exclude(key="").count() == 1

    team.admin.ok("DELETE", f"/memories/{memory['id']}", erase="true")

    assert (tables_holding("quokka"), team.workspace.embeddings.filter(item_id=memory["id"]).count()) == ([], 0)
    assert not Judgement.objects.exclude(key="").exists()


def test_noise_is_pruned_rather_than_merged(team, agent):
    agent.remember("好的，謝謝")
    agent.remember("好的，谢谢")

    assert kinds(team.scan(grace=False)) == ["prune"]


def test_a_change_of_embedder_does_not_lose_what_waits_for_the_judge(team, agent, fake_judge, settings):
    fake_judge.finds("conflict", CAT, NO_KITTEN)
    for text in (CAT, NO_KITTEN):
        agent.remember(text)
    embed_next(team.workspace)

    settings.EMBEDDING_MODEL = "another/model"

    assert kinds(team.scan()) == ["conflict"]


def test_a_chunk_goes_by_the_sensitivity_at_its_end(team, agent, fake_judge):
    fake_judge.finds("conflict", CAT, NO_KITTEN, 0.4)
    for text in (CAT, NO_KITTEN):
        agent.remember(text)
    embed_next(team.workspace)
    loaded_before = team.agent.actor.workspace

    team.set_policy(sensitivity={"conflict": "high"})
    judge_next(loaded_before)

    assert kinds(agent.proposals()) == ["conflict"]
