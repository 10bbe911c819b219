from typing import Any

from ninja import Router

from memoryhub.api.auth import Request
from memoryhub.api.schemas import MemoryOut, PageOut, RecalledMemoryOut, RecalledTurnOut, TurnOut
from memoryhub.drafts import RecallQuery
from memoryhub.models import Memory
from memoryhub.queries.recall import Recalled, recall

router = Router(tags=["recall"])


@router.post("/recall", response=PageOut[RecalledMemoryOut | RecalledTurnOut])
def recall_memories(request: Request, body: RecallQuery) -> dict[str, Any]:
    """Best first. The tier `archive` gives turns of conversations."""
    return {"items": [_with_score(one) for one in recall(request.auth, body)]}


def _with_score(recalled: Recalled) -> dict[str, Any]:
    schema = MemoryOut if isinstance(recalled.item, Memory) else TurnOut
    return {**dict(schema.model_validate(recalled.item)), "score": recalled.score}
