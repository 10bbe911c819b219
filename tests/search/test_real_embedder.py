from uuid import UUID

import pytest

from memoryhub.search.index import Index
from tests.search.helpers import found, memory

pytestmark = pytest.mark.models

STORED = ["Ines is allergic to peanuts.", "The staging database runs on port 5433.", "我養了一隻小貓"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("她对什么过敏？", [0]),
        ("测试环境的数据库端口", [1]),
        ("Do I have a pet?", [2]),
        ("What is the boiling point of tungsten?", []),
        ("滑铁卢战役是谁赢了？", []),
        ("blorp fnarg wibble", []),
    ],
)
def test_meaning_crosses_languages_and_ignores_the_irrelevant(embedder, query, expected):
    index = Index(memory(number, text) for number, text in enumerate(STORED))
    for number, vector in enumerate(embedder(STORED)):
        index.put_vector(UUID(int=number), STORED[number], vector)

    assert found(index, query, embedder([query])[0])[:1] == expected
