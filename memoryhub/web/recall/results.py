"""A recalled memory or turn, with what explains its place."""

from dataclasses import dataclass

from django.utils import timezone

from memoryhub.drafts import RecallQuery
from memoryhub.models import Memory, Turn
from memoryhub.queries.recall import Recalled, standing_of
from memoryhub.search.ranking import Ranked
from memoryhub.web.excerpts import Span, excerpt, marked


@dataclass(frozen=True, kw_only=True)
class Result:
    memory: Memory | None
    turn: Turn | None
    spans: list[Span]
    score: float
    match: Ranked | None
    share_lost: float
    """To trust, importance and recency, which only a memory has."""


def explain(found: Recalled, query: RecallQuery) -> Result:
    item = found.item
    memory = item if isinstance(item, Memory) else None
    return Result(
        memory=memory,
        turn=item if isinstance(item, Turn) else None,
        spans=marked(excerpt(item.text, query.query), query.query),
        score=found.score,
        match=found.match,
        share_lost=1 - standing_of(memory, query.as_of or timezone.now()) if memory else 0.0,
    )
