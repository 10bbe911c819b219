from hypothesis import given
from hypothesis import strategies as st

from memoryhub.formats.prompt import Passage, Section, fit, identity_line
from memoryhub.language import estimate_tokens

passages = st.builds(Passage, st.sampled_from(Section), st.text(max_size=80).map(identity_line), st.integers(1, 3))


@given(st.lists(passages, max_size=15), st.integers(1, 400))
def test_a_block_never_exceeds_its_size_and_holds_what_it_says(offered, max_tokens):
    text, chosen = fit(offered, max_tokens)

    assert estimate_tokens(text) <= max_tokens
    assert sorted(line for line in text.splitlines() if line.startswith("-")) == sorted(offered[n].text for n in chosen)
