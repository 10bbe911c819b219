from datetime import UTC, datetime
from uuid import UUID

import numpy as np

from memoryhub.language import terms
from memoryhub.search.index import Entry, Index, Selection
from memoryhub.search.ranking import rank

NOW = datetime(2031, 6, 1, tzinfo=UTC)
EVERYTHING = Selection(now=NOW, tiers=["fact", "archive"])
QUERY_VECTOR = np.array([1, 0], np.float32)


def analysed(*texts):
    return " ".join(dict.fromkeys(term for text in texts for term in terms(text)))


def memory(number, text, *, searchable=True, agent_id=""):
    return Entry(UUID(int=number), "fact", agent_id, "", analysed(text), searchable, None, digest=text)


def turn(number, text, *, conversation=None, position=0, speaker="", at=NOW, searchable=True):
    return Entry(
        *(UUID(int=number), "archive", "", "", analysed(speaker, text), searchable, None),
        digest=text,
        conversation_id=UUID(int=number if conversation is None else conversation),
        position=position,
        speaker=speaker,
        at=at,
    )


def vector_at(cosine):
    """A vector with this cosine to `QUERY_VECTOR`."""
    return np.array([cosine, np.sqrt(1 - cosine**2)], np.float32)


def index_of(*texts_and_cosines):
    """Memories numbered from 0. A cosine of None leaves the vector out."""
    index = Index()
    for number, (text, cosine) in enumerate(texts_and_cosines):
        index.put(memory(number, text))
        if cosine is not None:
            index.put_vector(UUID(int=number), text, vector_at(cosine))
    return index


def found(index, query, vector=None):
    return [one.item_id.int for one in rank([index], query, vector, EVERYTHING, 10)]
