"""A large corpus is narrowed before it is ranked, and must answer as if it had been read whole."""

import random
from dataclasses import replace

import numpy as np
import pytest

from memoryhub.inference.vectors import unit_length
from memoryhub.search.corpus import Corpus
from memoryhub.search.index import Index
from memoryhub.search.ranking import likest, nearest, rank
from memoryhub.search.shortlist import narrowed
from tests.search.helpers import EVERYTHING, memory

SIZE, TOPICS, DIMENSIONS = 4000, 100, 200
WORDS = [f"word{number}" for number in range(60)]


@pytest.fixture(scope="module")
def world():
    """Two indexes. A few entries have no vector, some had theirs first, some changed, and `rare` wrote a hundredth."""
    pick, normal = random.Random(1), np.random.default_rng(1).normal
    topics = normal(size=(TOPICS, DIMENSIONS))
    vectors = unit_length((topics[np.arange(SIZE) % TOPICS] + normal(size=(SIZE, DIMENSIONS))).astype(np.float32))
    indexes = [Index(), Index()]
    for number, vector in enumerate(vectors):
        agent, index = "rare" if number % 101 == 1 else "usual", indexes[number >= SIZE // 10]
        entry = memory(number, " ".join(pick.sample(WORDS, pick.randint(3, 9))), agent_id=agent)
        if number % 2:
            index.put(entry)
        if number % 97:
            index.put_vector(entry.item_id, entry.digest, vector)
        if number % 2 == 0 or number % 7 == 0:
            index.put(replace(entry, searchable=number % 11 != 0))
    return indexes, vectors


@pytest.fixture
def as_large(monkeypatch):
    def call(search):
        with monkeypatch.context() as patched:
            patched.setattr("memoryhub.search.index.READ_WHOLE_UP_TO", 200)
            patched.setattr("memoryhub.search.index.BY_SKETCH", 100)
            return search()

    return call


@pytest.mark.parametrize("agent", ["", "rare", "nobody"])
@pytest.mark.parametrize("query", ["word1 word2 word3", "word4? word5 word6?", "unknown"])
@pytest.mark.parametrize("number", [None, 5, 1500, 3999])
def test_the_ranking_is_the_same(world, as_large, agent, query, number):
    indexes, vectors = world
    selection, vector = replace(EVERYTHING, agent_id=agent), number and vectors[number]

    def search():
        return rank(indexes, query, vector, selection, 10), likest(indexes, query, vector, selection, 5)

    (expected, expected_likest), (found, found_likest) = search(), as_large(search)

    assert [one.item_id for one in found] == [one.item_id for one in expected]
    assert [one.score for one in found] == pytest.approx([one.score for one in expected], abs=1e-5)
    assert found_likest == expected_likest


@pytest.mark.parametrize("agent", ["", "rare"])
def test_the_nearest_are_the_same(world, as_large, agent):
    indexes, vectors = world

    def search():
        return [nearest(indexes, vector, replace(EVERYTHING, agent_id=agent), 10) for vector in vectors[::400]]

    assert as_large(search) == search()
    assert set(map(len, search())) == {10}


def test_a_long_answer_is_not_cut_short(world, as_large):
    indexes, _vectors = world

    assert len(as_large(lambda: rank(indexes, "word1 word2 word3", None, EVERYTHING, 800, weak=True))) == 800


def test_most_entries_are_not_ranked(world, as_large):
    indexes, vectors = world

    shortlist = as_large(lambda: narrowed(Corpus(indexes, EVERYTHING), ["word1 word2"], vectors[5], 10))

    assert 0 < shortlist.slot_count < SIZE / 3
