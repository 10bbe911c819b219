import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoryhub.language import Segment, diff


def spell(segments, *, without):
    return "".join(segment.text for segment in segments if segment.op != without)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", "", []),
        ("same", "same", [("same", "same")]),
        ("port 8443", "port 9443", [("same", "port "), ("removed", "8443"), ("added", "9443")]),
        ("may push", "may not push", [("same", "may "), ("added", "not "), ("same", "push")]),
        ("in New York", "in San Jose", [("same", "in "), ("removed", "New York"), ("added", "San Jose")]),
        ("ZIP 可攜版", "ZIP 免安裝版", [("same", "ZIP "), ("removed", "可攜"), ("added", "免安裝"), ("same", "版")]),
    ],
)
def test_diff(before, after, expected):
    assert diff(before, after) == [Segment(*segment) for segment in expected]


def test_long_repetitive_texts_are_still_aligned():
    middle = "哈" * 9998

    changes = [segment.text for segment in diff(f"甲{middle}乙", f"丙{middle}丁") if segment.op != "same"]

    assert changes == ["甲", "丙", "乙", "丁"]


def test_texts_too_long_to_align_are_shown_as_replaced():
    before, after = "甲乙" * 10_000, "乙甲" * 10_000

    assert diff(before, after) == [Segment("removed", before), Segment("added", after)]


texts = st.text() | st.text("ab 貓狗\n.")


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_segments_spell_both_texts(before, after):
    segments = diff(before, after)

    assert spell(segments, without="added") == before
    assert spell(segments, without="removed") == after
