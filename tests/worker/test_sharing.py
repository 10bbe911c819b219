"""Several workers on one workspace's queues."""

import random
from functools import partial
from itertools import combinations

import pytest
from django.db import connection, transaction
from django.utils import timezone

from memoryhub.conflicts import comparing, judging
from memoryhub.core import engines, jobs, queues
from memoryhub.core.model_status import queue_sizes
from memoryhub.errors import Unavailable
from memoryhub.models import Job, Memory, Proposal, UnsurePair
from memoryhub.search import embedding
from memoryhub.search.entries import start_new_epoch
from memoryhub.vocabulary import JobKind, Lane
from memoryhub.worker.runner import run_next
from tests.test_query_plans import plans_of
from tests.worker.interleaving import Interleaving

LANES = (Lane.INDEX, Lane.JUDGE, Lane.RULES)
DEPLOYS = [f"Deploys are on {day}" for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")]
# They share no word, so only their vectors bring them together.
PETS = ["Ann keeps a cat", "Kittens are banned", "她沒有貓"]
BOATS = ["Bo takes the ferry", "Boats scare him"]


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    for module in (comparing, embedding, judging):
        monkeypatch.setattr(module, "CHUNK", 2)


def write(agent, texts):
    return agent.ok("POST", "/memories/batch", {"items": [{"text": text} for text in texts]})


def drain(lane):
    while run_next(lane):
        pass


def outcome_of(team, monkeypatch, models, *, workers, seed):
    """The cards, and what the models were asked. It leaves the backlog as it found it."""
    order = Interleaving(seed)

    def work():
        while Job.objects.filter(lane__in=LANES, finished_at=None).exists():
            run_next(order.random.choice(LANES))
            assert not Job.objects.exclude(error="").exists()
            order.switch()

    with transaction.atomic(), monkeypatch.context() as patch:
        start_new_epoch(team.workspace)
        patch.setattr(queues, "sleep", order.switch)
        patch.setattr(comparing, "compare", partial(_slow_rules, order, comparing.compare))
        for name, model in models.items():
            model.seen.clear()
            patch.setattr(engines, name, partial(order.slowed, model))
        order.run(*[work] * workers)
        cards = [
            (card.kind, card.status, card.confidence, [(one.memory.text, one.peers) for one in card.items.all()])
            for card in Proposal.objects.order_by("id")
        ]
        unsure = sorted(UnsurePair.objects.values_list("older", "newer", "conflict"))
        assert queue_sizes(team.workspace).to_compare == 0
        transaction.set_rollback(True)
    return cards, unsure, {name: sorted(model.seen) for name, model in models.items()}


def _slow_rules(order, compare, *texts):
    order.switch()
    return compare(*texts)


def test_the_judges_cards_do_not_depend_on_the_workers(team, agent, fake_embedder, fake_judge, monkeypatch):
    dice = random.Random(1)
    for rivals in (DEPLOYS, PETS, BOATS):
        for pair in combinations(rivals, 2):
            fake_judge.finds("conflict", *pair, dice.choice([0.3, 0.7, 0.95]))
    write(agent, dice.sample(DEPLOYS + PETS + BOATS, 10))
    outcome = partial(outcome_of, team, monkeypatch, {"embedder": fake_embedder, "judge": fake_judge})

    cards, _unsure, _asked = alone = outcome(workers=1, seed=0)

    assert len(cards) > 3
    for seed in range(3):
        assert outcome(workers=2 + seed % 2, seed=seed) == alone


def test_the_rules_cards_do_not_depend_on_the_workers(team, agent, monkeypatch):
    write(agent, [*DEPLOYS, *(f"API port is {port}" for port in (8443, 9443, 7443))])
    outcome = partial(outcome_of, team, monkeypatch, {})

    cards, _unsure, _asked = alone = outcome(workers=1, seed=0)

    assert [len(items) for _kind, status, _confidence, items in cards if status == "open"] == [5, 3]
    for seed in range(2):
        assert outcome(workers=3, seed=seed) == alone


def begin(team, queue):
    """As a worker does that has got no further."""
    return queue.lease(team.workspace, jobs.claim(jobs.LANES[queue.kind]), size=2)


def test_a_second_worker_is_called_and_takes_the_next_batch(team, agent, fake_embedder):
    write(agent, DEPLOYS)
    begin(team, embedding.QUEUE)

    drain(Lane.INDEX)

    assert fake_embedder.seen == DEPLOYS[2:]


def test_the_judges_batches_split_only_a_write_that_none_could_hold(team, agent, fake_embedder):
    for texts in (PETS[:1], BOATS, DEPLOYS[:3], PETS[1:]):
        write(agent, texts)
    drain(Lane.INDEX)

    leases = [begin(team, judging.QUEUE) for _ in range(5)]

    texts = [[Memory.objects.get(pk=one).text for one in lease.entries] for lease in leases]
    assert texts == [PETS[:1], BOATS, DEPLOYS[:2], DEPLOYS[2:3], PETS[1:]]


def test_a_dead_workers_batch_comes_back_and_nothing_is_judged_before_it(team, agent, fake_judge, time_machine):
    fake_judge.finds("conflict", *PETS[:2])
    write(agent, [PETS[0], *BOATS, PETS[1]])
    begin(team, embedding.QUEUE)
    for lane in LANES:
        drain(lane)
    assert (queue_sizes(team.workspace).to_embed, fake_judge.seen) == (2, [])

    time_machine.move_to(timezone.now() + jobs.LEASE)
    for lane in LANES:
        drain(lane)

    assert [card["kind"] for card in agent.proposals()] == ["conflict"]


def test_a_worker_that_waits_for_a_dead_one_takes_its_batch_first(team, agent, fake_judge, monkeypatch, time_machine):
    write(agent, DEPLOYS[:4])
    drain(Lane.INDEX)
    begin(team, judging.QUEUE)
    monkeypatch.setattr(queues, "sleep", lambda _seconds: time_machine.move_to(timezone.now() + jobs.LEASE))

    assert run_next(Lane.JUDGE)
    assert queue_sizes(team.workspace).to_judge == 4
    drain(Lane.JUDGE)

    assert (queue_sizes(team.workspace).to_judge, len(fake_judge.seen)) == (0, len(set(fake_judge.seen)))


@pytest.mark.parametrize("is_overtaken", [False, True])
def test_the_judge_does_not_wait_for_a_text_that_the_embedder_refuses(
    team, agent, fake_embedder, fake_judge, is_overtaken
):
    fake_judge.finds("conflict", *PETS[:2])
    fake_embedder.refused = set(BOATS if is_overtaken else BOATS[:1])
    write(agent, [*BOATS, *PETS[:2]])
    if is_overtaken:
        first = begin(team, embedding.QUEUE)
        drain(Lane.INDEX)
        jobs.put_back(first.job)

    for lane in LANES:
        drain(lane)

    assert [card["kind"] for card in agent.proposals()] == ["conflict"]


def test_earlier_writes_are_judged_while_the_newest_has_no_vector(team, agent, fake_judge):
    agent.remember(PETS[0])
    drain(Lane.INDEX)
    agent.remember(BOATS[0])

    drain(Lane.JUDGE)

    assert queue_sizes(team.workspace).to_judge == 1


def test_the_judge_goes_on_when_what_it_waited_for_is_deleted(team, agent, fake_judge):
    gone = agent.remember(PETS[0])
    first = begin(team, embedding.QUEUE)
    agent.remember(PETS[1])
    for lane in LANES:
        drain(lane)
    assert queue_sizes(team.workspace).to_judge == 2
    jobs.put_back(first.job)

    agent.ok("DELETE", f"/memories/{gone['id']}")
    for lane in LANES:
        drain(lane)

    assert queue_sizes(team.workspace).to_judge == 0


def test_a_failing_queue_waits_for_its_retries(team, agent, fake_embedder):
    fake_embedder.refused = set(DEPLOYS)
    write(agent, DEPLOYS)

    assert [run_next(Lane.INDEX) for _ in range(3)] == [True, True, False]
    assert set(Job.objects.filter(kind=JobKind.EMBED).values_list("state", flat=True)) == {"retrying"}
    with pytest.raises(Unavailable):
        embedding.embed_next(team.workspace)
    assert not team.workspace.search_entries.filter(embedding_failed=True).exists()


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by statistics.")
def test_no_look_at_a_queue_reads_the_whole_workspace(team, agent, fake_judge):
    write(agent, DEPLOYS)

    def work():
        begin(team, embedding.QUEUE).end()
        held = begin(team, embedding.QUEUE)
        drain(Lane.INDEX)
        held.end()
        for lane in LANES:
            drain(lane)

    for plan in plans_of(work, '"awaits_'):
        assert "entry_to_" in plan or "(rowid=?)" in plan
