from uuid import UUID

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoryhub.search.index import Index, Selection
from memoryhub.search.ranking import rank
from tests.search.helpers import EVERYTHING, NOW, QUERY_VECTOR, found, index_of, memory, turn, vector_at


def crowd(usual, deviation):
    return [(f"note{n}", cosine) for n, cosine in enumerate(np.linspace(-1.7, 1.7, 200) * deviation + usual)]


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("周五下午开预算会议", "预算"),
        ("周五下午开预算会议", "預算"),
        ("日志放在D盘", "日志"),
        ("日志放在D盘", "D盘"),
        ("我養了一隻小貓", "猫"),
        ("這個軟體要先更新", "软件"),
        ("The ferry leaves at nine", "When does the last ferry go?"),
    ],
)
def test_keywords_find_the_only_entry(stored, query):
    assert found(index_of((stored, None)), query) == [0]


@pytest.mark.parametrize("others", [[], crowd(0.05, 0.1)], ids=["alone", "in a crowd"])
def test_meaning_finds_a_paraphrase_but_not_a_stranger(others):
    assert found(index_of(("allergic to peanuts", 0.55), *others), "forbidden food", QUERY_VECTOR)[0] == 0
    assert found(index_of(("allergic to peanuts", 0.2), *others), "tungsten", QUERY_VECTOR) == []


def test_the_cut_off_follows_an_embedder_with_a_narrow_scale():
    assert found(index_of(*crowd(0.75, 0.02)), "tungsten", QUERY_VECTOR) == []
    assert found(index_of(("peanuts", 0.88), *crowd(0.75, 0.02)), "food", QUERY_VECTOR)[0] == 0


def test_a_scope_about_one_subject_still_answers():
    assert found(index_of(*crowd(0.6, 0.08)), "pets", QUERY_VECTOR)[0] == 199


def test_a_keyword_match_without_a_vector_is_not_buried():
    index = index_of(("the ferry timetable", None), ("boats leave hourly", 0.7), ("the ferry is blue", 0.6))

    assert found(index, "ferry timetable", QUERY_VECTOR)[0] == 0


def test_a_stray_word_does_not_bury_a_paraphrase():
    index = index_of(("allergic to peanuts", 0.6), ("make backups weekly", 0.05))

    assert found(index, "Which foods make Ines feel ill?", QUERY_VECTOR)[0] == 0


def test_a_weak_match_scores_well_below_a_strong_one():
    index = index_of(("staging database port", 0.8), ("a glass of port", 0.1))

    strong, weak = rank([index], "staging database port", QUERY_VECTOR, EVERYTHING, 10)

    assert weak.score < 0.4 * strong.score
    assert (strong.keywords, strong.meaning, strong.nearby) == pytest.approx((1, 0.8, 0))


def test_a_question_outweighs_the_chat_before_it():
    assert found(index_of(("tram", None), ("rain", None)), "So much rain. Where is the tram?") == [0, 1]


def test_each_of_two_questions_gets_its_answer():
    ferries = [(f"night ferry to the north pier, number {number}", None) for number in range(12)]

    assert 0 in found(index_of(("lunch at noon", None), *ferries), "When is lunch? Which night ferry goes north?")


def test_what_is_not_selected_is_not_returned():
    index = Index([memory(0, "ferry", agent_id="scout")])
    index.put_vector(UUID(int=0), "ferry", QUERY_VECTOR)

    assert rank([index], "ferry", QUERY_VECTOR, Selection(now=NOW, tiers=["fact"], agent_id="clerk"), 10) == []


@pytest.mark.parametrize("query", ["", "?!", "ferry"])
def test_nothing_to_search_or_to_search_for(query):
    assert rank([], query, QUERY_VECTOR, EVERYTHING, 10) == []
    assert found(Index(), query) == found(index_of(("…", None)), query) == []


texts = st.lists(st.sampled_from(["ferry", "pier", "night", "ines", "渡轮", "in May"]), max_size=4).map(" ".join)


@st.composite
def entries(draw):
    number, text, searchable = draw(st.integers(0, 15)), draw(texts), draw(st.booleans())
    if number < 4:
        return memory(number, text, searchable=searchable)
    speaker = ("Ines", "Omar")[number % 2]
    return turn(number, text, conversation=number // 4, position=number % 4, speaker=speaker, searchable=searchable)


def with_some_vectors(changes):
    index = Index()
    for entry in changes:
        index.put(entry)
        if entry.item_id.int % 3:
            index.put_vector(entry.item_id, entry.digest, vector_at(entry.item_id.int / 10 - 0.6))
    return index


@settings(derandomize=True, deadline=None)
@given(st.lists(entries(), max_size=40), texts, st.sampled_from([None, QUERY_VECTOR]))
def test_results_are_live_ordered_and_bounded(changes, query, vector):
    live = {one.item_id for one in {one.item_id: one for one in changes}.values() if one.searchable}

    ranked = rank([with_some_vectors(changes)], query, vector, EVERYTHING, 5)

    assert len(ranked) == len({one.item_id for one in ranked} & live) <= 5
    assert ranked == sorted(ranked, key=lambda one: -one.score)
    assert all(0 <= one.nearby <= one.score <= 1 and 0 <= one.keywords <= 1 for one in ranked)


@settings(derandomize=True, deadline=None)
@given(st.lists(entries(), max_size=40), texts, st.sampled_from([None, QUERY_VECTOR]))
def test_indexes_that_were_kept_up_rank_like_one_that_is_built_afresh(changes, query, vector):
    kept_up = [with_some_vectors(one for one in changes if one.item_id.int // 8 == half) for half in (0, 1)]
    fresh = with_some_vectors({one.item_id: one for one in changes}.values())

    def scores(indexes):
        return {one.item_id: one.score for one in rank(indexes, query, vector, EVERYTHING, 20)}

    assert scores(kept_up) == pytest.approx(scores([fresh]), abs=1e-5)
