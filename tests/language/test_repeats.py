import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoryhub.language import normalise


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("  Ann has\ta CAT.\n", "ann has a cat"),
        ("Ann has a cat!!", "ann has a cat"),
        ("Ann has a c\u200bat\ufeff", "ann has a cat"),
        ("ＡＰＩ　端口是８４４３。", "api 端口是8443"),
        ("Straße", "strasse"),
        ("...", "..."),
        ("\u200b", "\u200b"),
    ],
)
def test_typing_does_not_matter(text, key):
    assert normalise(text) == key


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("C++", "C"),
        ("1.5", "15"),
        ("-5", "5"),
        ("x²", "x2"),
        ("5!", "5"),
        ("git add .", "git add"),
        ("cd ../..", "cd ../"),
        ("Ann is vegan?", "Ann is vegan"),
        ("她吃素？", "她吃素。"),
        ("😀", "😢"),
        ("👩\u200d🔬", "👩🔬"),
        ("頭髮", "头发"),
        ("résumé", "resume"),
    ],
)
def test_different_claims_keep_different_keys(a, b):
    assert normalise(a) != normalise(b)


@settings(derandomize=True, deadline=None)
@given(st.text().filter(str.strip))
def test_a_key_is_never_empty_and_ignores_padding(text):
    assert normalise(text)
    assert normalise(f" {text}\n") == normalise(text)
