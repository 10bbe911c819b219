from itertools import permutations
from uuid import UUID

import numpy as np
import pytest

from memoryhub.search.index import Index
from memoryhub.search.ranking import nearest, rarity_in, vector_of
from tests.search.helpers import EVERYTHING, QUERY_VECTOR, index_of, memory, vector_at

FIRST = UUID(int=0)


@pytest.mark.parametrize("order", list(permutations(["entry", "vector", "stale vector"])))
def test_the_vector_with_the_entrys_digest_counts_whenever_it_arrives(order):
    index = Index()
    steps = {
        "entry": lambda: index.put(memory(0, "new")),
        "vector": lambda: index.put_vector(FIRST, "new", vector_at(0.8)),
        "stale vector": lambda: index.put_vector(FIRST, "old", vector_at(0.1)),
    }
    for step in order:
        steps[step]()

    assert vector_of([index], FIRST) @ QUERY_VECTOR == pytest.approx(0.8)


def test_a_vector_survives_disabling_but_not_an_edit():
    index = index_of(("ferry", 0.8))

    index.put(memory(0, "ferry", searchable=False))
    assert vector_of([index], FIRST) is None
    index.put(memory(0, "ferry"))
    assert vector_of([index], FIRST) == pytest.approx(vector_at(0.8))
    index.put(memory(0, "bus"))
    assert vector_of([index], FIRST) is None


def test_a_vector_of_another_size_is_neither_stored_nor_compared():
    index, longer = index_of(("ferry", 0.8)), np.ones(3, np.float32)

    index.put_vector(FIRST, "ferry", longer)

    assert vector_of([index], FIRST) == pytest.approx(vector_at(0.8))
    assert np.isnan(index.cosines(longer)).all()


def test_nearest_orders_the_live_entries_that_have_a_vector():
    index = index_of(("a", -0.5), ("b", None), ("c", 0.9), ("d", 1.0))
    index.put(memory(3, "d", searchable=False))

    assert [hit.item_id.int for hit in nearest([Index(), index], QUERY_VECTOR, EVERYTHING, 5)] == [2, 0]


def test_rarity_counts_live_entries_only():
    index = Index([memory(0, "bus pier"), memory(1, "bus tram"), memory(2, "tram"), memory(2, "bus")])
    rarity = rarity_in([index])

    assert rarity("bus") < rarity("tram") == rarity("pier") < rarity("barge")
