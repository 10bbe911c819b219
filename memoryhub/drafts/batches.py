from typing import Literal
from uuid import UUID

from pydantic import Field

from memoryhub import limits
from memoryhub.drafts.base import Draft

BulkAction = Literal["approve", "reject"]


class BatchDraft(Draft):
    """One answer to many proposals."""

    action: BulkAction
    proposal_ids: list[UUID] = Field(min_length=1, max_length=limits.BULK_PROPOSALS)
