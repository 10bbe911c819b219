from uuid import UUID

import numpy as np
import pytest

from memoryhub.search.ranking import Ranked
from memoryhub.search.turns import RERANKED, TurnText, rerank
from tests.search.helpers import NOW


def reranked(query, texts, score_passages):
    ranked = [Ranked(UUID(int=n), 0.8 - n / 100, 0.5, None, 0.0) for n in range(len(texts))]
    turns = {UUID(int=n): TurnText("Ines", text, NOW) for n, text in enumerate(texts)}
    result = rerank(query, ranked, turns, score_passages)
    assert [one.score for one in result] == [one.score for one in ranked]
    return [one.item_id.int for one in result]


def likes_kayaks(query, passages):
    return np.array([5 if "kayak" in passage else -5 for passage in passages], np.float32)


def test_readable_turns_trade_places_around_the_others():
    assert reranked("Which boat?", ["hello", "你好", "a kayak"], likes_kayaks) == [2, 1, 0]


def test_only_the_first_turns_are_read():
    assert reranked("Which boat?", ["hello"] * RERANKED + ["a kayak"], likes_kayaks) == list(range(RERANKED + 1))


@pytest.mark.parametrize(("query", "texts"), [("哪条船？", ["hello", "a kayak"]), ("Which boat?", ["你好", "皮划艇"])])
def test_the_model_is_not_asked_about_what_it_cannot_read(query, texts):
    assert reranked(query, texts, lambda *_: pytest.fail("The model was called.")) == [0, 1]


@pytest.mark.models
def test_the_real_reranker_prefers_the_answer(reranker):
    texts = ["Boats are a lot of work, they say.", "I bought a red kayak last week."]

    assert reranked("What did Ines buy?", texts, reranker) == [1, 0]
