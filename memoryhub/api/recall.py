from typing import Any

from ninja import Router

from memoryhub.api.auth import Request
from memoryhub.api.schemas import ContextOut, MemoryOut, PageOut, RecalledMemoryOut, RecalledTurnOut, TurnOut
from memoryhub.memories.recall import Recalled
from memoryhub.memories.usage import recall, recall_context
from memoryhub.models import Memory
from memoryhub.schemas import ContextQuery, RecallQuery

router = Router(tags=["recall"])


@router.post("/recall", response=PageOut[RecalledMemoryOut | RecalledTurnOut])
def recall_memories(request: Request, body: RecallQuery) -> dict[str, Any]:
    """Best first. The tier `archive` gives turns of conversations.

    Up to three questions in one query are answered separately. `valid_at` also finds superseded and expired memories.
    A newer memory that may replace a result comes before it, even if the query did not find it: the last results make
    room, unless they are a person's word.
    """
    return {"items": [_with_score(one) for one in recall(body, actor=request.auth)]}


@router.post("/context", response=ContextOut)
def read_context(request: Request, body: ContextQuery) -> dict[str, Any]:
    """A block for a prompt: the identity, the pinned rules, then what the query needs, within `max_tokens`."""
    context = recall_context(body, actor=request.auth)
    return {
        "text": context.text,
        "items": [_with_score(one) for one in context.items],
        "tokens": context.tokens,
        "left_out": [one.item.id for one in context.left_out],
    }


def _with_score(recalled: Recalled) -> dict[str, Any]:
    item = recalled.item
    if isinstance(item, Memory):
        return {
            **vars(MemoryOut.model_validate(item)),
            "score": recalled.score,
            "may_be_replaced_by": item.may_be_replaced_by,
        }
    return {**vars(TurnOut.model_validate(item)), "score": recalled.score}
