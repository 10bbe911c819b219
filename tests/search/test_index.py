from datetime import UTC, datetime
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memoryhub.search.index import Entry, Index, Selection, search

ANY_FACT = Selection(now=datetime(2030, 1, 1, tzinfo=UTC), tiers=["fact"])


def entry(number, terms, searchable=True):
    return Entry(UUID(int=number), "fact", "", "", terms, searchable, None)


def ranking(indexes, query, limit=10):
    return [hit.item_id.int for hit in search(indexes, query.split(), ANY_FACT, limit)]


def test_rare_words_and_short_texts_rank_first():
    index = Index([entry(1, "ferry night"), entry(2, "ferry"), entry(3, "ferry pier two north"), entry(4, "bus")])

    assert ranking([index], "ferry night") == [1, 2, 3]


def test_the_newest_win_a_tie():
    assert ranking([Index(entry(number, "ferry") for number in range(9))], "ferry", limit=3) == [8, 7, 6]


words = st.sets(st.sampled_from("abcdef"), max_size=4).map(" ".join)


@given(st.lists(st.builds(entry, st.integers(0, 9), words, st.booleans()), max_size=30), words)
def test_indexes_that_were_kept_up_answer_like_one_that_is_built_afresh(changes, query):
    kept_up = [Index(one for one in changes if one.item_id.int % 2 == half) for half in (0, 1)]
    fresh = Index({one.item_id: one for one in changes}.values())

    assert dict(search(kept_up, query.split(), ANY_FACT, 10)) == pytest.approx(
        dict(search([fresh], query.split(), ANY_FACT, 10))
    )
