"""What keeps work in step with a text's length must not change its result."""

import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from memoryhub import limits
from memoryhub.language import normalise, terms
from memoryhub.language.scripts import in_normal_form
from memoryhub.web.excerpts import excerpt

ABOVE, BELOW = "\u0301", "\u0316"


@given(st.sampled_from(["NFC", "NFKC", "NFKD"]), st.lists(st.text(max_size=30)).map(" ".join))
def test_words_get_unicodes_normal_form(form, text):
    assert in_normal_form(form, text) == unicodedata.normalize(form, text)


def test_a_long_run_of_marks_is_sorted_a_part_at_a_time():
    assert in_normal_form("NFKD", 64 * (ABOVE + BELOW)) == 2 * (32 * BELOW + 32 * ABOVE)


def test_the_words_around_a_long_run_of_marks_are_kept():
    text = f"Café {limits.MEMORY_TEXT * (ABOVE + BELOW)} TEA"

    assert terms(text) == ["cafe", "tea"]
    assert normalise(text).split()[::2] == ["café", "tea"]


def test_an_excerpt_finds_the_first_word_of_a_long_query():
    query = " ".join(["KILN", *(f"w{number}" for number in range(1000))])

    assert "The kiln is hot" in excerpt(f"{'a' * 90_000} The kiln is hot. {'b' * 9_000}", query)
