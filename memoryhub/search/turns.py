"""How a turn of a conversation is presented to the index and to the models."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from memoryhub.search.index import Scores
from memoryhub.search.ranking import Ranked

RERANKED = 30


class TurnText(NamedTuple):
    speaker: str
    text: str
    at: datetime


def turn_keywords(speaker: str, text: str, at: datetime) -> list[str]:
    return [speaker, text]


def turn_passage(speaker: str, text: str, at: datetime) -> str:
    return f"{speaker}: {text}" if speaker else text


def rerank(
    query: str,
    ranked: Sequence[Ranked],
    turns: Mapping[UUID, TurnText],
    score_passages: Callable[[str, Sequence[str]], Scores],
) -> list[Ranked]:
    return list(ranked)
