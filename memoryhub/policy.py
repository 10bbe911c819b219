"""What a workspace can choose about review and housekeeping."""

from pydantic import BaseModel, ConfigDict, Field


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    review_everything: bool = False
    """Hold every write by an agent, not only the risky ones."""

    grace_days: int = Field(default=7, ge=0, le=3650)
    """How long a new memory is safe from a prune proposal."""

    open_housekeeping_cards: int = Field(default=10, ge=0, le=1000)
    """Per kind. Workers wait for reviewers to catch up rather than bury the inbox."""
