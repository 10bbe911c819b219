"""What shares a card, and what a decision on it removes."""

import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memoryhub.models import Memory, Proposal, ProposalItem, SearchEntry
from memoryhub.proposals import Finding, open_proposals
from memoryhub.review.autopilot import run_autopilot
from tests.cast import signed_in
from tests.erasure.helpers import erase, tables_holding
from tests.web.pages import press, url
from tests.withdrawals.helpers import active, effects, preview, withdraw

pytestmark = pytest.mark.slow

TUESDAY, THURSDAY = "Deploys are on Tuesday.", "Deploys are on Thursday."
NOTE = f"Noor runs the release train. {TUESDAY} Rollbacks need her approval."
REST = "Noor runs the release train. Rollbacks need her approval."
FERRIES = ("The ferry is slow", "The boat is not quick", "The ferry takes its time", "That boat crawls")


def tickets(number):
    return f"The queue has {number} open tickets"


def members(cards):
    return sorted(card["memory_ids"] for card in cards)


def test_only_the_outdated_sentence_goes_and_the_rest_keeps_its_standing(team, agent, reviewer):
    note, new = agent.remember(NOTE), agent.remember(THURSDAY)
    reviewer.signal(note, "confirmed")
    (card,) = team.scan()
    assert "“Tuesday” against “Thursday”" in card["reason"]

    reviewer.decide(card, "keep", keep=new["id"])

    trimmed = agent.read(note)
    assert (trimmed["text"], trimmed["status"], trimmed["version"]) == (REST, "active", 2)
    assert (trimmed["stance"], team.scan()) == ("confirmed", [])

    reviewer.undo(card)
    assert (agent.read(note)["text"], members(team.scan())) == (NOTE, [card["memory_ids"]])


def test_the_card_marks_the_sentence_and_says_what_each_choice_removes(team, agent):
    agent.remember(NOTE)
    agent.remember(THURSDAY)
    team.scan()

    page = signed_in(team.reviewer).get(url("inbox"))

    assert '<span class="clause">Deploys are on <mark>Tuesday</mark>.</span>' in page.text
    assert [side.loss.sentences for side in page.context["card"].sides] == [[], [TUESDAY]]


@pytest.mark.parametrize("others", [[NOTE.replace(TUESDAY, THURSDAY)], [REST, THURSDAY]])
def test_a_note_goes_whole_if_its_rest_is_said_elsewhere(team, agent, reviewer, others):
    note, *_, winner = (agent.remember(text) for text in (NOTE, *others))

    assert reviewer.decide(team.scan()[0], "keep", keep=winner["id"]).status_code == 200

    assert agent.read(note)["status"] == "superseded"


@pytest.mark.parametrize("one_by_one", [True, False])
def test_a_value_that_keeps_changing_is_one_card_and_one_decision(team, agent, reviewer, one_by_one):
    queries = []
    for number in range(40):
        newest = agent.remember(tickets(number))
        if one_by_one:
            with CaptureQueriesContext(connection) as captured:
                team.scan()
            queries.append(len(captured))
    (card,) = team.scan()
    assert (len(card["memory_ids"]), queries[25:26] == queries[39:]) == (40, True)
    assert (Proposal.objects.count(), ProposalItem.objects.count()) == (5, 40 + 2 + 3 + 4 + 5)
    assert agent.read(newest)["stance"] == "disputed"
    page = signed_in(team.reviewer).get(url("inbox"))
    assert [side.loss.memories for side in page.context["card"].sides] == [39] * 4

    press(page, "Keep this one", nth=-1)

    assert (agent.recall("open tickets"), team.scan()) == ([newest["text"]], [])


def test_a_decision_does_not_cover_a_value_that_came_after_the_page(team, agent):
    for number in range(8):
        agent.remember(tickets(number))
    team.scan()
    page = signed_in(team.reviewer).get(url("inbox"))
    latest = agent.remember(tickets(8))
    team.scan()

    refused = press(page, "Keep this one", nth=-1)

    assert ("More memories have joined" in refused.text, agent.read(latest)["status"]) == (True, "active")


def test_a_series_that_a_person_let_stand_raises_no_card_for_its_next_value(team, agent, reviewer):
    for number in range(8):
        agent.remember(tickets(number))
    reviewer.decide(team.scan()[0], "reject")

    agent.remember(tickets(8))

    assert team.scan() == []


def test_two_memories_that_one_contradicts_do_not_share_a_card(team, agent, reviewer, fake_judge):
    first, second, rival = (agent.remember(text) for text in FERRIES[:3])
    for older in (first, second):
        fake_judge.finds("conflict", older["text"], rival["text"])
    cards = team.scan()
    assert members(cards) == [[first["id"], rival["id"]], [second["id"], rival["id"]]]

    reviewer.decide(cards[0], "keep", keep=rival["id"])

    assert team.scan() == cards[1:]


def test_copies_in_other_runs_are_one_side(team, agent, reviewer):
    copies = [agent.remember(TUESDAY, run_id="a"), agent.remember(TUESDAY, run_id="b")]
    rival = agent.remember(THURSDAY, run_id="c")
    team.scan()
    copies.append(agent.remember(TUESDAY, run_id="d"))
    (card,) = team.scan()

    reviewer.decide(card, "keep", keep=copies[0]["id"])

    assert [agent.read(one)["status"] for one in (*copies, rival)] == ["active"] * 3 + ["superseded"]


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_kept_only_its_rivals_go(team, agent, reviewer, seed):
    chance = random.Random(seed)
    claims = [(subject, value) for subject in ("east", "west", "north") for value in range(4)]
    written = {}
    for run, (subject, value) in enumerate(chance.choices(claims, k=20)):
        written[agent.remember(f"The {subject} gate code is {value}", run_id=str(run))["id"]] = (subject, value)
        if chance.random() < 0.3:
            team.scan()

    while cards := team.scan():
        card = chance.choice(cards)
        assert len({written[one][0] for one in card["memory_ids"]}) == 1
        assert reviewer.decide(card, "keep", keep=chance.choice(card["memory_ids"])).status_code == 200

    left = {written[one["id"]] for one in agent.ok("GET", "/memories")["items"]}
    assert sorted(subject for subject, _value in left) == sorted({subject for subject, _value in written.values()})


@pytest.mark.parametrize(("confidence", "stance"), [(0.6, "unverified"), (0.8, "disputed")])
def test_a_doubtful_conflict_waits_without_telling_agents(team, agent, fake_judge, confidence, stance):
    fake_judge.finds("conflict", *FERRIES[:2], confidence)
    pair = [agent.remember(text) for text in FERRIES[:2]]

    assert [card["kind"] for card in team.scan()] == ["conflict"]
    assert [agent.read(one)["stance"] for one in pair] == [stance] * 2


@pytest.fixture
def renamed(team, agent, reviewer, fake_judge):
    def decide(old_scope=None):
        old = agent.remember("Our default quokka is the ferry", **old_scope or {})
        new = agent.remember("We went over to a boat")
        fake_judge.finds("conflict", old["text"], new["text"])
        (card,) = team.scan()
        reviewer.decide(card, "keep", keep=new["id"])
        return old, new, card

    return decide


def found_by(caller, word):
    return [one["text"] for one in caller.ok("GET", "/memories", q=word)["items"]]


def test_a_winner_is_found_by_the_words_of_those_before_it(team, agent, reviewer, fake_judge, renamed):
    _old, new, _card = renamed()
    assert agent.recall("default quokka") == [new["text"]]

    newest = agent.remember("The boat gave way to a barge")
    fake_judge.finds("conflict", new["text"], newest["text"])
    reviewer.decide(team.scan()[0], "keep", keep=newest["id"])

    assert found_by(agent, "quokka") == [newest["text"]]


def test_undo_takes_those_words_back(agent, reviewer, renamed):
    old, _new, card = renamed()

    reviewer.undo(card)

    assert found_by(agent, "quokka") == [old["text"]]


def test_erasing_the_loser_takes_them_back(team, renamed):
    old, _new, _card = renamed()

    erase(team, old)

    assert tables_holding("quokka") == []


def test_a_users_words_do_not_find_a_shared_winner(agent, renamed):
    renamed({"user_id": "ann"})

    assert found_by(agent, "quokka") == []


def test_a_merge_is_as_sure_as_its_weakest_link(team, agent, fake_judge):
    team.set_policy(autopilot={"merge": 0.9})
    fake_judge.finds("duplicate", *FERRIES[:2], 0.85)
    fake_judge.finds("duplicate", *FERRIES[1:3], 0.95)
    for text in FERRIES[:3]:
        agent.remember(text)
        team.scan()

    run_autopilot(team.workspace.slug)

    assert [(len(card["memory_ids"]), card["confidence"]) for card in team.scan()] == [(3, 0.85)]


@pytest.mark.parametrize("survivor", [0, 1])
def test_a_third_copy_does_not_join_two_that_were_kept_apart(team, agent, reviewer, fake_judge, survivor):
    for older, newer in ((0, 1), (0, 2), (1, 2)):
        fake_judge.finds("duplicate", FERRIES[older], FERRIES[newer], 0.95)
    for text in FERRIES[:2]:
        agent.remember(text)
    reviewer.decide(team.scan()[0], "reject")
    agent.remember(FERRIES[2])
    (card,) = team.scan()
    assert len(card["memory_ids"]) == 2

    reviewer.decide(card, "approve", keep=card["memory_ids"][survivor])

    assert team.scan() == []


def test_withdrawing_the_winners_source_brings_the_sentence_back(team, agent, reviewer):
    agent.remember(NOTE)
    planted = team.add_agent("rogue").remember(THURSDAY)
    reviewer.decide(team.scan()[0], "keep", keep=planted["id"])
    assert effects(preview(team.admin))[REST] == ("superseded", "revert")

    withdraw(team.admin)

    assert active() == [NOTE]


@pytest.mark.parametrize(
    "narrower", [{"user_id": "ann"}, {"run_id": "a"}, {"applies_when": "in May"}, {"expires_at": "2099-01-01T00:00Z"}]
)
def test_a_copy_that_reaches_less_far_does_not_take_a_whole_note(team, agent, reviewer, narrower):
    note, copy = agent.remember(NOTE), agent.remember(NOTE.replace(TUESDAY, THURSDAY), **narrower)

    reviewer.decide(team.scan()[0], "keep", keep=copy["id"])

    assert (agent.read(note)["status"], agent.read(note)["text"]) == ("active", REST)


def test_a_twin_that_stands_for_a_notes_rest_lasts_as_long_as_the_note(team, agent, reviewer):
    agent.remember(NOTE)
    new, twin = agent.remember(THURSDAY), agent.remember(REST, expires_at="2099-01-01T00:00Z")

    reviewer.decide(team.scan()[0], "keep", keep=new["id"])

    assert (active(), agent.read(twin)["expires_at"]) == ([THURSDAY, REST], None)


@pytest.mark.parametrize("headings", ["Staging database › Limits of `pool.py`: ", "Staging: ", "測試環境："])
def test_a_note_that_loses_its_first_sentence_keeps_its_headings(team, agent, reviewer, headings):
    rest = "It may be wiped at any time without notice."
    note = agent.remember(f"{headings}the pool size is 20 connections. {rest}")
    new = agent.remember(f"{headings}the pool size is 50 connections.")
    (card,) = team.scan()
    sides = signed_in(team.reviewer).get(url("inbox")).context["card"].sides
    assert sides[1].loss.sentences == ["the pool size is 20 connections."]

    reviewer.decide(card, "keep", keep=new["id"])

    assert agent.read(note)["text"] == headings + rest


def test_a_doubt_leaves_with_the_outdated_sentence(team, agent, reviewer):
    note, new = agent.remember(NOTE, source="stated"), agent.remember(THURSDAY)
    agent.signal(note, "contradicted", source_ref="calendar")
    (conflict,) = (proposal for proposal in team.scan() if proposal["kind"] == "conflict")

    reviewer.decide(conflict, "keep", keep=new["id"])

    assert agent.read(note)["trust"] == note["trust"]


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ({"applies_when": "staging"}, {"applies_when": "production"}),
        ({"tier": "identity", "agent_id": "a"}, {"tier": "identity", "agent_id": "b"}),
    ],
)
def test_two_that_no_recall_returns_together_share_no_card(team, reviewer, first, last):
    written = [reviewer.remember(tickets(n), **fields) for n, fields in enumerate([first, {}, {}, last])]

    cards = members(team.scan())

    assert {one for ids in cards for one in ids} == {one["id"] for one in written}
    assert not any(written[0]["id"] in ids and written[-1]["id"] in ids for ids in cards)


def test_a_run_that_was_allowed_its_own_value_can_still_contradict_itself(team, agent, reviewer):
    first, *_others = (agent.remember(tickets(number), run_id=run) for number, run in enumerate("abc"))
    reviewer.decide(team.scan()[0], "keep_both")

    agent.remember(tickets(7), run_id="d")
    changed = agent.remember(tickets(8), run_id="a")

    assert [first["id"], changed["id"]] in members(team.scan())


def test_a_judged_copy_does_not_make_an_old_rules_merge_final(team, agent, fake_judge):
    fake_judge.finds("duplicate", *FERRIES[1:3], 0.95)
    first, second = (agent.remember(text) for text in FERRIES[:2])
    team.scan()
    open_proposals(team.workspace, [Finding("merge", "same_words", list(Memory.objects.all()), confidence=0.95)])
    SearchEntry.objects.update(awaits_rejudging=True)

    third = agent.remember(FERRIES[2])

    assert members(team.scan()) == [[second["id"], third["id"]]]
    assert agent.read(first)["status"] == "active"


@pytest.mark.parametrize(("with_a_manual", "cards"), [(False, 1), (True, 0)])
def test_a_doubtful_pair_is_dropped_among_many_lines_that_agree(team, agent, fake_judge, with_a_manual, cards):
    fake_judge.finds("conflict", *FERRIES[:2], 0.7)
    lines = [f"Locker {number} holds the spare keys" for number in range(60 * with_a_manual)]

    agent.ok("POST", "/memories/batch", {"items": [{"text": text} for text in (*lines, *FERRIES[:2])]})

    assert len(team.scan()) == cards
