"""How a turn of a conversation is presented to the index and to the models."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import numpy as np

from memoryhub.search.arrays import Scores
from memoryhub.search.ranking import Ranked

# The reranker is slow, and twice as many candidates found no more.
RERANKED = 15
# It sees a turn without its neighbours or its date, so it has the smaller say.
RERANKER_SHARE = 0.35
# It reads English. A text with a smaller share of unaccented Latin letters is something else.
READABLE_SHARE = 0.9


class TurnText(NamedTuple):
    speaker: str
    text: str
    at: datetime


def turn_keywords(speaker: str, text: str, at: datetime) -> list[str]:
    """The texts whose terms find a turn. Not its date: that is matched as a date, through `Entry.at`."""
    return [speaker, text]


def turn_passage(speaker: str, text: str, at: datetime) -> str:
    """What the models read. The speaker's name tells them who "I" is."""
    return f"{speaker}: {text}" if speaker else text


def rerank(
    query: str,
    ranked: Sequence[Ranked],
    turns: Mapping[UUID, TurnText],
    score_passages: Callable[[str, Sequence[str]], Scores],
) -> list[Ranked]:
    """Reorders those of the first `RERANKED` turns that the model can read. `ranked` has the best first.

    They trade places and scores among themselves, so scores stay comparable with those of everything else.
    """
    places = [
        place
        for place, one in enumerate(ranked[:RERANKED])
        if one.item_id in turns and _is_readable(turns[one.item_id].text)
    ]
    reordered = list(ranked)
    if len(places) < 2 or not _is_readable(query):
        return reordered
    logits = score_passages(query, [turn_passage(*turns[ranked[place].item_id]) for place in places])
    opinions = (logits - logits.min()) / (np.ptp(logits) or 1)
    scores = np.array([ranked[place].score for place in places])
    blended = (1 - RERANKER_SHARE) * scores + RERANKER_SHARE * scores.max() * opinions
    for place, winner in zip(places, np.argsort(-blended, kind="stable"), strict=True):
        reordered[place] = _rescored(ranked[places[winner]], ranked[place].score)
    return reordered


def _rescored(one: Ranked, score: float) -> Ranked:
    return one._replace(score=score, nearby=min(one.nearby, score))


def _is_readable(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return bool(letters) and sum(map(str.isascii, letters)) >= READABLE_SHARE * len(letters)
