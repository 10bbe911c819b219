import pytest

from memoryhub.language import estimate_tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [("", 0), ("Ann has a cat.", 5), ("internationalisation", 4), ("port 8443", 3), ("我養了貓", 6), ("😀", 3)],
)
def test_estimate_tokens(text, expected):
    assert estimate_tokens(text) == expected
