from functools import partial

import pytest

from memoryhub.core.locks import locked
from memoryhub.core.model_status import queue_sizes
from memoryhub.core.paging import batched
from memoryhub.errors import Unavailable
from memoryhub.models import Embedding
from memoryhub.search import embedding
from memoryhub.search.embedding import embed_next, notice_missing_vectors
from memoryhub.search.entries import rebuild_index
from tests.fake_models import FakeEmbedder

pytestmark = pytest.mark.slow

TEXTS = ["Ann has a cat", "The ferry is slow", "Bo drinks tea"]


def test_a_write_waits_for_no_model_and_is_found_by_meaning_later(team, agent, fake_embedder):
    agent.remember("Ann has a cat")
    agent.ok("POST", "/conversations", {"turns": [{"speaker": "Bo", "text": "I missed the ferry"}]})
    assert fake_embedder.seen == []
    assert (agent.recall("cat"), agent.recall("kitten")) == (["Ann has a cat"], [])

    team.scan()

    assert agent.recall("kitten") == agent.recall("貓") == ["Ann has a cat"]
    assert agent.recall("boat", tiers=["archive"]) == ["I missed the ferry"]
    assert agent.recall("kitten", as_of="2999-01-01") == ["Ann has a cat"]
    assert agent.recall("volcano") == []


def test_meaning_never_crosses_to_another_user_or_status(team, agent, fake_embedder):
    agent.remember("Ann has a cat", user_id="ann")
    agent.remember("I am a cat", tier="identity")
    gone = agent.remember("The office has a cat")
    team.scan()
    agent.ok("DELETE", f"/memories/{gone['id']}")

    assert (agent.recall("kitten", user_id="bo"), agent.recall("kitten", user_id="ann")) == ([], ["Ann has a cat"])
    assert Embedding.objects.count() == 1


def test_only_new_words_are_embedded_again_and_old_ones_stop_matching_at_once(team, agent, fake_embedder):
    memory = agent.remember("Ann has a cat")
    team.scan()
    agent.edit(memory, tags=["pets"])
    rebuild_index(team.workspace)
    team.scan()
    assert fake_embedder.seen == ["Ann has a cat"]
    assert agent.recall("kitten") == ["Ann has a cat"]

    agent.edit(memory, text="Ann has a ferry")

    assert agent.recall("kitten") == []


def test_one_text_that_fails_is_retried_and_holds_up_no_other(team, agent, fake_embedder):
    fake_embedder.refused = {"The ferry is slow"}
    for text in TEXTS:
        agent.remember(text)

    embed_next(team.workspace)
    with pytest.raises(Unavailable):
        embed_next(team.workspace)

    assert (agent.recall("kitten"), agent.recall("boat"), agent.recall("ferry")) == (TEXTS[:1], [], TEXTS[1:2])
    fake_embedder.refused = set()
    embed_next(team.workspace)
    assert (agent.recall("boat"), queue_sizes(team.workspace).to_embed) == (TEXTS[1:2], 0)


def test_recall_goes_by_keywords_when_the_embedder_fails(team, agent, fake_embedder):
    agent.remember("Ann has a cat")
    team.scan()
    fake_embedder.refused = {"cat"}

    assert agent.recall("cat") == ["Ann has a cat"]


def test_search_answers_throughout_a_change_of_model(team, agent, fake_embedder, settings, monkeypatch):
    for text in TEXTS:
        agent.remember(text)
    team.scan()
    assert agent.recall("kitten") == TEXTS[:1]
    settings.EMBEDDING_MODEL = "another/model"
    monkeypatch.setattr("memoryhub.core.engines.embedder", lambda: FakeEmbedder(size=96))
    monkeypatch.setattr("memoryhub.search.embedding.CHUNK", 1)

    notice_missing_vectors(team.workspace)

    steps = 0
    while agent.recall("tea") == TEXTS[2:] and embed_next(team.workspace):
        steps += 1
    assert (steps, agent.recall("kitten")) == (3, TEXTS[:1])
    assert set(Embedding.objects.values_list("space", flat=True)) == {"another/model"}


def test_old_vectors_go_in_steps_and_a_job_that_is_cut_short_goes_on(team, agent, fake_embedder, monkeypatch):
    for text in ("Ann has a cat", "Bo has a dog", "Cy has an owl"):
        agent.remember(text)
    team.scan()
    fake_embedder.size = 96
    agent.remember("The ferry is slow")
    turns = iter([locked(team.workspace)])

    with monkeypatch.context() as patch:
        patch.setattr(embedding, "batched", partial(batched, size=2))
        patch.setattr(embedding, "locked_with_rests", lambda _workspace: next(turns))
        with pytest.raises(StopIteration):
            embed_next(team.workspace)
    assert Embedding.objects.count() == 1
    assert not notice_missing_vectors(team.workspace)
    while embed_next(team.workspace):
        pass

    assert [len(one.vector) for one in Embedding.objects.all()] == [4 * 96] * 4
    assert agent.recall("kitten") == ["Ann has a cat"]


def test_vectors_of_a_new_length_replace_the_old_and_search_goes_on(team, agent, fake_embedder):
    agent.remember("Ann has a cat")
    team.scan()
    assert agent.recall("kitten") == ["Ann has a cat"]

    fake_embedder.size = 96
    assert agent.recall("cat") == ["Ann has a cat"]
    agent.remember("The ferry is slow")
    team.scan()

    assert (agent.recall("kitten"), agent.recall("boat")) == (["Ann has a cat"], ["The ferry is slow"])
