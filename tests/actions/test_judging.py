import pytest

from memoryhub.actions.comparing import compare_next
from memoryhub.actions.embedding import embed_next
from memoryhub.actions.judging import judge_next
from memoryhub.detect.verdicts import Relation, Rule, Verdict
from memoryhub.models import Judgement
from tests.erasing.helpers import tables_holding

CAT, NO_KITTEN = "Ann keeps a cat", "Kittens are banned in her flat"
TUESDAY, THURSDAY = "Deploys are on Tuesday", "Deploys are on Thursday"


def conflict(confidence=0.9, differences=("", "")):
    return Verdict(Relation.CONFLICT, Rule.INCOMPATIBLE, confidence, differences)


def kinds(proposals):
    return [proposal["kind"] for proposal in proposals]


def test_the_judge_finds_what_shares_no_word_and_sees_each_pair_once(team, agent, fake_judge):
    fake_judge.verdicts[CAT, NO_KITTEN] = conflict()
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


@pytest.mark.parametrize(
    ("verdict", "left"), [(None, []), (Verdict(Relation.DUPLICATE, Rule.REWORDED, 0.9), ["merge"])]
)
def test_a_rule_made_card_that_the_judge_overrules_is_withdrawn_for_good(team, agent, fake_judge, verdict, left):
    fake_judge.verdicts[TUESDAY, THURSDAY] = verdict
    memory = agent.remember(TUESDAY)
    agent.remember(THURSDAY)
    compare_next(team.workspace)
    assert kinds(agent.proposals()) == ["conflict"]

    assert kinds(team.scan()) == left

    agent.edit(memory, tags=["releases"])
    compare_next(team.workspace)
    assert kinds(agent.proposals()) == left


def test_judging_resumes_where_it_stopped(team, agent, fake_judge, monkeypatch):
    for text in (CAT, NO_KITTEN, TUESDAY, THURSDAY):
        agent.remember(text)
    embed_next(team.workspace)
    monkeypatch.setattr("memoryhub.actions.judging.PAIRS_PER_STEP", 1)
    with monkeypatch.context() as crash:
        crash.setattr("memoryhub.actions.judging.propose_verdicts", lambda *arguments: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            judge_next(team.workspace)
    assert Judgement.objects.count() == 1

    team.scan()

    assert sorted(fake_judge.seen) == [(CAT, NO_KITTEN), (TUESDAY, THURSDAY)]


def test_sensitivity_adds_and_removes_cards_without_judging_again(team, agent, fake_judge):
    fake_judge.verdicts = {(CAT, NO_KITTEN): conflict(0.4), ("Bo takes the ferry", "Boats scare him"): conflict(0.6)}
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
    texts = ["Ingrid leads the design team.", "The design team is led by Ingrid.", TUESDAY, THURSDAY]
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
    fake_judge.verdicts["Quokka keeps a cat", NO_KITTEN] = conflict(differences=("Quokka", "flat"))
    memory = agent.remember("Quokka keeps a cat")
    agent.remember(NO_KITTEN)
    team.scan()
    assert "Judgement" in tables_holding("quokka")

    team.admin.ok("DELETE", f"/memories/{memory['id']}", erase="true")

    assert (tables_holding("quokka"), team.workspace.embeddings.filter(item_id=memory["id"]).count()) == ([], 0)


def test_noise_is_pruned_rather_than_merged(team, agent):
    agent.remember("好的，謝謝")
    agent.remember("好的，谢谢")

    assert kinds(team.scan(grace=False)) == ["prune"]


def test_a_change_of_embedder_does_not_lose_what_waits_for_the_judge(team, agent, fake_judge, settings):
    fake_judge.verdicts[CAT, NO_KITTEN] = conflict()
    for text in (CAT, NO_KITTEN):
        agent.remember(text)
    embed_next(team.workspace)

    settings.EMBEDDING_MODEL = "another/model"

    assert kinds(team.scan()) == ["conflict"]


def test_a_chunk_goes_by_the_sensitivity_at_its_end(team, agent, fake_judge):
    fake_judge.verdicts[CAT, NO_KITTEN] = conflict(0.4)
    for text in (CAT, NO_KITTEN):
        agent.remember(text)
    embed_next(team.workspace)
    loaded_before = team.agent.actor.workspace

    team.set_policy(sensitivity={"conflict": "high"})
    judge_next(loaded_before)

    assert kinds(agent.proposals()) == ["conflict"]
