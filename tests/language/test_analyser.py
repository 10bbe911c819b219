from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoryhub.language import query_terms, terms


@pytest.mark.parametrize(
    ("stored", "query", "shared_term"),
    [
        ("周五下午开预算会议", "预算", "预算"),
        ("周五下午开预算会议", "預算", "预算"),
        ("日志放在D盘", "日志", "日志"),
        ("日志放在D盘", "D盘", "d"),
        ("我養了一隻小貓", "猫", "猫"),
        ("這個軟體要先更新", "软件", "软件"),
        ("这个软件要先更新", "軟體", "软件"),
        ("鼠标坏了", "滑鼠", "鼠标"),
        ("放在共用資料夾", "資料", "资料"),
        ("乾隆年間", "乾", "干"),
        ("他看著我", "看着", "看着"),
        ("Deploying the services", "deploy", "deploy"),
        ("Zoë's café", "CAFE", "cafe"),
        ("ＡＰＩ　ｐｏｒｔ", "api", "api"),
        ("the key is order_id", "order", "order"),
        ("コーヒーが好き", "コーヒー", "コー"),
        ("서울에 산다", "서울", "서울"),
        ("वह हिन्दी बोलती है", "हिन्दी", "हिन्दी"),
    ],
)
def test_a_query_meets_the_stored_text(stored, query, shared_term):
    assert shared_term in set(terms(stored)) & set(query_terms(query))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann's cats, Bo's cats", ["ann", "cat", "bo", "cat"]),
        ("用Git提交", ["用", "git", "提", "提交", "交"]),
        ("程序", ["程", "程序", "序"]),
        ("文件", ["文", "文件", "件"]),
        ("什么", ["什", "什么", "么"]),
        ("a\0b \ud800", ["a", "b"]),
        ("x" * 5000, ["x" * 64]),
        ("?!", []),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("What is the port of the ports?", ["port"]),
        ("貓是什麼", ["猫", "猫是"]),
        ("目的", ["目", "目的"]),
        ("The Who", ["the", "who"]),
        ("的", ["的"]),
    ],
)
def test_query_terms_drop_stop_words_unless_nothing_is_left(query, expected):
    assert query_terms(query) == expected


def test_threads_get_the_same_terms():
    texts = [f"running deployments {number} 軟體更新" for number in range(200)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(terms, texts)) == [terms(text) for text in texts]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("軟體资料夾的什么 a's"))
def test_a_text_is_found_by_itself(text):
    assert set(query_terms(text)) <= set(terms(text))
    assert all(term.split() == [term] for term in terms(text))
