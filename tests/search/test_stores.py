"""An index whose vectors are in a store must answer as one that holds them."""

import random
from dataclasses import replace
from uuid import UUID

import numpy as np
import pytest

from memoryhub.inference.vectors import unit_length
from memoryhub.search.index import Index
from memoryhub.search.ranking import nearest, rank, vector_of
from tests.search.helpers import EVERYTHING, memory

SIZE = 3000
WORDS = [f"word{number}" for number in range(400)]


class ExactStore:
    dimensions = 16

    def __init__(self, vectors):
        self.vectors, self.measured = vectors, 0

    def nearest(self, vector, count):
        cosines = {item_id: float(other @ vector) for item_id, other in self.vectors.items()}
        return dict(sorted(cosines.items(), key=lambda pair: -pair[1])[:count])

    def cosines(self, vector, item_ids):
        self.measured += len(item_ids)
        return {one: float(self.vectors[one] @ vector) for one in item_ids if one in self.vectors}

    def vector_of(self, item_id):
        return self.vectors.get(item_id)


@pytest.fixture(scope="module")
def world():
    """The newest tenth is held by both, and a few have no vector. `rare` wrote a hundredth, `north` one hemisphere."""
    pick, vectors = random.Random(1), unit_length(np.random.default_rng(1).normal(size=(SIZE, 16)).astype(np.float32))
    store = ExactStore({UUID(int=number): vectors[number] for number in range(SIZE * 9 // 10) if number % 97})
    holding, asking = Index(), Index()
    asking.use_store(store)
    for number, vector in enumerate(vectors):
        agent = "rare" if number % 100 == 1 else "north" if vector[0] > 0.1 else "south"
        entry = memory(number, " ".join(pick.sample(WORDS, pick.randint(3, 9))), agent_id=agent)
        for index in (holding, asking):
            index.put(entry)
            if number % 97:
                is_stored = index is asking and entry.item_id in store.vectors
                index.put_vector(entry.item_id, entry.digest, None if is_stored else vector)
    return holding, asking, vectors


@pytest.mark.parametrize("agent", ["", "rare", "north"])
def test_the_ranking_is_the_same(world, agent):
    holding, asking, vectors = world
    selection, pick = replace(EVERYTHING, agent_id=agent), random.Random(2)
    for vector in [*vectors[:10], -np.eye(16, dtype=np.float32)[0]]:
        query = " ".join(pick.sample(WORDS, 3))

        expected, found = (rank([index], query, vector, selection, 10, weak=True) for index in (holding, asking))

        assert [one.item_id for one in found] == [one.item_id for one in expected]
        assert [one.score for one in found] == pytest.approx([one.score for one in expected], abs=1e-5)


def test_the_nearest_are_found_even_if_the_store_s_own_are_all_ineligible(world):
    holding, asking, _vectors = world
    south_pole, north = -np.eye(16, dtype=np.float32)[0], replace(EVERYTHING, agent_id="north")

    expected, found = ([hit.item_id for hit in nearest([index], south_pole, north, 10)] for index in (holding, asking))

    assert found == expected
    assert len(found) == 10


def test_most_vectors_are_neither_held_nor_measured(world):
    _holding, asking, vectors = world
    asking.store.measured = 0

    rank([asking], "word1 word2", vectors[5], EVERYTHING, 10)

    assert 0 < asking.store.measured < SIZE / 4
    assert asking.vectors_held <= SIZE / 10


def test_single_vectors_come_from_wherever_they_are(world):
    _holding, asking, vectors = world
    stored, held, missing = (UUID(int=number) for number in (1, SIZE - 1, 97))

    assert (vector_of([asking], stored) == vectors[1]).all()
    assert (vector_of([asking], held) == vectors[-1]).all()
    assert vector_of([asking], missing) is None
