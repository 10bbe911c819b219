"""Housekeeping loads and scores only the memories that it cannot rule out, and rules out none wrongly."""

import random
from datetime import timedelta
from itertools import product

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memoryhub.housekeeping import keep_house
from memoryhub.models import Memory, Signal
from memoryhub.reports.map import Quadrant, map_of, quadrant_sizes
from memoryhub.reports.prune_forecast import forecast_of
from memoryhub.reports.score_table import ScoreTable
from memoryhub.review import survey
from memoryhub.review.survey import surely_doubted, surely_trusted
from memoryhub.schemas.policy import Policy
from memoryhub.scoring import trust


@pytest.fixture
def assorted(team, agent):
    """Every source, as it began, contradicted and corroborated, from the future to the distant past."""
    now, memories = timezone.now(), []
    ages = (-3, 0, 20, 30, 80, 100, 160, 170, 500, 520, 1600, 1700, 30_000)
    for (source, credit), share, days in product(trust.CREDIT.items(), (0.6, 1, 1.04), ages):
        at = now - timedelta(days=days)
        support = {"source": source, "backing": source, "support_level": credit.start * share, "supported_at": at}
        key = str(len(memories))
        memories.append(Memory(workspace=team.workspace, text=key, repeat_key=key, observed_at=at, **support))
    return Memory.objects.bulk_create(memories)


@pytest.mark.parametrize("bar", [0, 0.16, 0.28, 0.3, 0.32, 0.38, 0.4, 0.5])
def test_the_database_is_never_sure_of_the_wrong_side(assorted, bar):
    now = timezone.now()
    below = {memory for memory in assorted if trust.score(memory.support, now) < bar}

    assert not below & set(Memory.objects.filter(surely_trusted(bar, now)))
    assert below >= set(Memory.objects.filter(surely_doubted(bar, now)))


def test_the_census_counts_the_quadrants_as_the_map_draws_them(team, agent, reviewer, assorted):
    agent.remember("Ann's town is Oslo", source="tool", observed_at=(timezone.now() - timedelta(days=9)).isoformat())
    agent.remember("Ann's town is Bergen", source="tool")
    assert "conflict" in [card["kind"] for card in team.scan()]
    reviewer.signal(agent.remember("I might be shy"), "matters")
    reviewer.remember("I am called Juniper", tier="identity")
    plane = map_of(reviewer.actor)

    sizes = quadrant_sizes(reviewer.actor)

    assert sizes == {
        quadrant: sum(len(plane[cell]) for cell in plane if cell.quadrant == quadrant) for quadrant in Quadrant
    }
    assert all(sizes.values())
    assert ScoreTable.count(reviewer.actor).cell_sizes() == {cell: len(points) for cell, points in plane.items()}


@pytest.mark.parametrize(("below", "spare", "days"), [(0.3, 0.15, 7), (0.5, 0.5, 90), (0.1, 0.3, 1)])
def test_a_forecast_goes_by_the_rules_that_the_workers_follow(team, reviewer, assorted, below, spare, days):
    chance, now = random.Random(1), timezone.now()
    for memory in assorted:
        memory.text = chance.choice(["ok thanks", "Ann rows", "Bo sails"])
        memory.kind, memory.address = chance.choices(["fact", "lesson"], [9, 1])[0], chance.choice(["", "", "a.md"])
        memory.weight_level, memory.pinned = chance.choices([0, 0.1, 0.7], [12, 1, 1])[0], chance.random() < 0.03
        memory.arc = chance.choice(["", f"arc {chance.randrange(40)}"])
        memory.created_at = now - timedelta(days=chance.choice([0, 3, 100]))
    Memory.objects.bulk_update(assorted, ["text", "kind", "address", "weight_level", "pinned", "arc", "created_at"])
    Signal.objects.bulk_create(
        Signal(memory=memory, kind="helped", at=now - timedelta(days=chance.choice([2, 30])))
        for memory in chance.sample(assorted, 50)
    )
    policy = Policy(prune_below_trust=below, spare_from_importance=spare, unused_days=days, grace_days=days)
    rules = survey.Survey(team.workspace, policy=policy)
    noisy = {one for one in assorted if rules.prune_rule(one)}
    noise = [one for one in noisy if not one.arc or all(it in noisy for it in assorted if it.arc == one.arc)]
    others = [one for one in assorted if one not in noisy and rules.is_past_grace(one)]
    saved = [one for one in assorted if rules.spares(one) and rules.trust_in(one) < below]
    stored = ScoreTable.count(reviewer.actor).to_bytes()

    forecast = forecast_of(reviewer.actor, policy, ScoreTable.from_bytes(stored))

    assert forecast.noise.examples == sorted(noise, key=lambda one: one.id)[:10]
    assert (forecast.noise.count, forecast.in_grace) == (len(noise), sum(not rules.is_past_grace(one) for one in noise))
    assert forecast.idle_doubtful == sum(map(rules.prunes_for_room, others))
    assert forecast.idle_trusted == sum(map(rules.demotes_for_room, others))
    assert forecast.important.count == sum(map(rules.is_important, saved))
    assert forecast.important.count + forecast.fellows.count == len(saved)


def test_housekeeping_neither_loads_nor_scores_ordinary_memories(team, agent, monkeypatch):
    for number, source in enumerate(["stated", "inferred", "tool", "document"]):
        agent.remember(f"Shelf {number} holds atlases", source=source)
    touched = []
    monkeypatch.setattr(Memory, "from_db", lambda *row: touched.append(row))
    monkeypatch.setattr(trust, "score", lambda *support, **_: touched.append(support))

    keep_house(team.workspace, grace=False)

    assert touched == []


def test_housekeeping_reads_on_past_chunks_that_hold_nothing_for_it(team, agent, monkeypatch):
    monkeypatch.setattr(survey, "TEXTS_PER_READ", 2)
    texts = ["Ann is vegan", "Bo keeps bees", "ok thanks", "Cy rows", "Dara knits", "Eli sings", "Fay is away today"]
    ids = [agent.remember(text)["id"] for text in texts]

    offered = {card["kind"]: card["memory_ids"] for card in team.scan(grace=False)}

    assert offered == {"prune": [ids[2]], "expire": [ids[6]]}


def test_a_forecast_takes_no_query_for_each_piece_of_noise(team, agent, reviewer):
    def queries_after(*texts):
        for text in texts:
            agent.remember(text)
        with CaptureQueriesContext(connection) as captured:
            forecast_of(reviewer.actor, team.workspace.policy, ScoreTable.count(reviewer.actor))
        return len(captured)

    assert queries_after("ok thanks") == queries_after("hello", "got it")
