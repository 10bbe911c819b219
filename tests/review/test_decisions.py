import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memoryhub.errors import Invalid, Outdated
from memoryhub.memories.merging import merge_memories
from memoryhub.models import Decision, Memory, ProposalItem
from memoryhub.review.decisions import undo_changeset
from memoryhub.vocabulary import Role

PORTABLE, NO_INSTALL = "下載按鈕稱為 ZIP 可攜版", "下載按鈕稱為 ZIP 免安裝版"
LEADS, NOW_LEADS = "Ingrid leads the design team.", "Ingrid now leads the design team."


def at_once(*steps):
    barrier = threading.Barrier(len(steps))

    def take(step):
        barrier.wait()
        try:
            return step()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(steps)) as pool:
        return list(pool.map(take, steps))


@pytest.fixture
def conflict(team, agent):
    old, new = agent.remember(PORTABLE), agent.remember(NO_INSTALL)
    (proposal,) = team.scan()
    return proposal, old, new


@pytest.mark.slow
def test_keeping_one_supersedes_the_other_and_undo_brings_it_back(team, agent, reviewer, conflict):
    proposal, old, new = conflict

    assert reviewer.decide(proposal, "keep", keep=new["id"]).json()["status"] == "applied"
    assert agent.recall("下載按鈕") == [NO_INSTALL]
    assert (agent.read(old)["status"], agent.read(old)["successor_id"]) == ("superseded", new["id"])
    assert agent.read(new)["conflicts_with"] == []

    assert reviewer.undo(proposal).json()["status"] == "open"
    assert agent.recall("下載按鈕") == [NO_INSTALL, PORTABLE]
    assert [card["id"] for card in team.scan()] == [proposal["id"]]
    assert reviewer.undo(proposal).status_code == 409

    reviewer.decide(proposal, "keep", keep=old["id"])
    assert agent.recall("下載按鈕") == [PORTABLE]


def test_keeping_both_records_each_context_and_settles_it(team, agent, reviewer, conflict):
    proposal, old, new = conflict

    reviewer.decide(proposal, "keep_both", contexts={old["id"]: "on Windows"})

    assert [agent.read(one)["applies_when"] for one in (old, new)] == ["on Windows", None]
    assert (len(agent.recall("下載按鈕")), team.scan()) == (2, [])


def test_the_winner_can_be_reworded(agent, reviewer, conflict):
    proposal, _old, new = conflict

    reviewer.decide(proposal, "keep", keep=new["id"], text=PORTABLE)
    assert agent.recall("下載按鈕") == [PORTABLE]

    reviewer.undo(proposal)
    assert agent.recall("下載按鈕") == [NO_INSTALL, PORTABLE]


def test_keeping_one_spares_what_does_not_contradict_it(team, agent, reviewer):
    kept, twin, _rival = (agent.remember(f"会议室有{seats}个座位") for seats in ("十二", "12", "20"))
    (proposal,) = (card for card in team.scan() if card["kind"] == "conflict" and kept["id"] in card["memory_ids"])

    reviewer.decide(proposal, "keep", keep=kept["id"])

    assert set(agent.recall("会议室")) == {kept["text"], twin["text"]}


def test_on_a_stored_card_that_chains_memories_only_the_winners_peers_go(team, agent, reviewer):
    chain = [agent.remember(f"The gate code is {number}")["id"] for number in range(3)]
    (proposal,) = team.scan()
    for memory_id, peers in zip(chain, ([chain[1]], [chain[0], chain[2]], [chain[1]]), strict=True):
        ProposalItem.objects.filter(memory=memory_id).update(span=[], peers=peers)

    reviewer.decide(proposal, "keep", keep=chain[0])

    assert [agent.read({"id": one})["status"] for one in chain] == ["active", "superseded", "active"]


def test_a_decision_that_does_not_fit_changes_nothing(agent, reviewer, conflict):
    proposal, _old, new = conflict
    stranger = agent.remember("Ann has a cat")

    answers = [
        reviewer.decide(proposal, "approve"),
        reviewer.decide(proposal, "keep"),
        reviewer.decide(proposal, "keep", keep=stranger["id"]),
        reviewer.decide(proposal, "keep", keep=new["id"], text=" "),
    ]

    assert {answer.status_code for answer in answers} == {422}
    assert (reviewer.proposals(), Decision.objects.count()) == ([proposal], 0)


@pytest.mark.parametrize("side", [1, 2])
def test_undo_is_refused_after_a_later_edit(agent, reviewer, conflict, side):
    proposal, old, new = conflict
    reviewer.decide(proposal, "keep", keep=new["id"])
    reviewer.edit(conflict[side], text="下載按鈕已經移除")

    assert reviewer.undo(proposal).status_code == 409
    assert agent.read(old)["status"] == "superseded"


@pytest.mark.slow
def test_a_stale_merge_cannot_be_applied_and_is_replaced(team, agent, reviewer):
    first, second = agent.remember(LEADS), agent.remember(NOW_LEADS)
    (seen,) = team.scan()
    agent.edit(first, tags=["people"])

    assert reviewer.decide(seen, "approve").status_code == 409

    assert [agent.read(one)["status"] for one in (first, second)] == ["active", "active"]
    (fresh,) = team.scan()
    assert (fresh["kind"], fresh["versions"]) == ("merge", [2, 1])
    assert [card["id"] for card in reviewer.proposals(status="stale")] == [seen["id"]]


def test_time_alone_can_make_a_proposal_stale(team, agent, reviewer, time_machine):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    lapsing = agent.remember(PORTABLE, expires_at=tomorrow.isoformat())
    agent.remember(NO_INSTALL)
    (proposal,) = team.scan()
    time_machine.move_to(tomorrow + timedelta(hours=1))

    assert reviewer.decide(proposal, "keep", keep=lapsing["id"]).status_code == 409
    assert (reviewer.proposals(), agent.recall("下載按鈕")) == ([], [NO_INSTALL])


def test_a_merge_keeps_every_source_and_undo_gives_them_back(team, agent, reviewer):
    guess = agent.remember(LEADS, tags=["a"], expires_at="2999-01-01")
    other = reviewer.remember(NOW_LEADS, source="confirmed", source_ref="chart.pdf", tags=["b"])
    reviewer.signal(other, "matters")
    (proposal,) = team.scan()

    reviewer.decide(proposal, "approve", keep=guess["id"])

    merged = agent.read(guess)
    assert (merged["text"], merged["source"], merged["stance"]) == (LEADS, "inferred", "likely")
    assert (merged["tags"], merged["expires_at"], merged["protected"]) == (["a", "b"], None, True)
    assert Memory.objects.get(pk=guess["id"]).signals.get(kind="corroborated").source_ref == "chart.pdf"

    reviewer.undo(proposal)

    undone = agent.read(guess)
    assert all(undone[name] == guess[name] for name in ("trust", "importance", "tags", "expires_at", "protected"))
    assert agent.read(other)["status"] == "active"


def test_people_can_merge_what_the_rules_missed(agent, reviewer):
    english, chinese = agent.store("I prefer Traditional Chinese"), agent.store("我偏好繁體中文")
    private = agent.store("我偏好繁體中文", user_id="ann")

    with pytest.raises(Invalid, match="same user"):
        merge_memories({english.id: 1, private.id: 1}, keep=english.id, actor=reviewer.actor)
    with pytest.raises(Outdated):
        merge_memories({english.id: 1, chinese.id: 2}, keep=chinese.id, actor=reviewer.actor)
    merged = merge_memories({english.id: 1, chinese.id: 1}, keep=chinese.id, actor=reviewer.actor)

    assert agent.recall("Chinese 中文") == ["我偏好繁體中文"]
    undo_changeset(merged.changeset.id, actor=reviewer.actor)
    assert len(agent.recall("Chinese 中文")) == 2


@pytest.mark.django_db(transaction=True)
def test_two_reviewers_at_once_get_one_success_and_one_409(team, agent, reviewer, conflict):
    proposal, old, new = conflict
    colleague = team.add_member("colleague", Role.REVIEWER)

    answers = at_once(
        lambda: reviewer.decide(proposal, "keep", keep=old["id"]),
        lambda: colleague.decide(proposal, "keep", keep=new["id"]),
    )

    assert sorted(answer.status_code for answer in answers) == [200, 409]
    assert len(agent.recall("下載按鈕")) == Decision.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_the_same_write_at_once_makes_one_memory(team):
    callers = [team.add_agent(f"writer-{number}") for number in range(4)]

    answers = at_once(*(lambda one=one: one.send("POST", "/memories", {"text": "Ann has a cat"}) for one in callers))

    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_scans_at_once_make_one_proposal_per_finding(team, agent):
    for text in (PORTABLE, NO_INSTALL, "ok thanks"):
        agent.remember(text)

    at_once(*[lambda: team.scan(grace=False)] * 3)

    assert sorted(card["kind"] for card in agent.proposals()) == ["conflict", "prune"]


def test_a_merge_keeps_a_persons_guard_and_a_rollback_takes_the_evidence_back(team, agent, reviewer):
    guess, confirmed = agent.remember(LEADS), reviewer.remember(NOW_LEADS, source="confirmed")
    reviewer.decide(team.scan()[0], "approve", keep=guess["id"])
    assert agent.send("DELETE", f"/memories/{guess['id']}").status_code == 202

    reviewer.ok("POST", f"/memories/{confirmed['id']}/rollback", {"to": 1, "version": 2})
    assert agent.read(guess)["trust"] == guess["trust"]

    reviewer.ok("POST", f"/memories/{confirmed['id']}/rollback", {"to": 2, "version": 3})
    assert agent.read(guess)["trust"] > guess["trust"]


def test_listing_proposals_takes_no_query_for_each_of_them(team, agent, reviewer):
    def queries_with_more(user):
        for text in ("Deploys are on Tuesday", "Deploys are on Thursday", "Ann likes tea", "Ann now likes tea", "ok"):
            agent.remember(text, user_id=user)
        agent.remember("Check the date order first", kind="lesson", user_id=user)
        assert {card["kind"] for card in team.scan(grace=False)} == {"conflict", "merge", "prune", "admit"}
        with CaptureQueriesContext(connection) as queries:
            reviewer.proposals()
        return len(queries)

    assert queries_with_more("ann") == queries_with_more("bo")
