"""Erasing a user, and the mentions that go with an erasure."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from memoryhub import limits
from memoryhub.schemas.administration import UserErasure
from memoryhub.schemas.values import Label

MentionIds = Annotated[
    list[UUID], Field(max_length=limits.BATCH_ITEMS, description="The ids of the preview's `mentions` that go too.")
]


class UserPreview(UserErasure):
    names: Annotated[list[Label], Field(max_length=limits.TAGS)] | None = Field(
        default=None, description="To look for, beside the id. By default, who speaks in the user's conversations."
    )


class ConfirmedUserErasure(UserErasure):
    mentions: MentionIds = []
