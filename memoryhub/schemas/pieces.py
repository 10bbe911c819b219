from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self
from uuid import UUID

from pydantic import Field, model_validator

from memoryhub import limits
from memoryhub.schemas.base import Draft, Owned
from memoryhub.schemas.memories import Address
from memoryhub.schemas.values import Label, MemoryText, Metadata, Moment, Visible
from memoryhub.vocabulary import gettext as _


class PieceScope(Draft):
    user_id: Label = Field(default="", description="Matches exactly. By default the token's pin, or no user.")
    agent_id: Label = Field(default="", description="Matches exactly. By default the token's pin, or no agent.")


class PieceFilter(PieceScope):
    address: Address = ""
    address_prefix: Address = ""
    include_held: bool = Field(default=False, description="Answer as if the caller's held writes had been approved.")


class PieceDraft(Draft):
    text: MemoryText
    metadata: Metadata = Field(default_factory=dict, description="Its `place` says which piece this is.")
    expires_at: Moment | None = Field(default=None, description="If not given, a piece keeps the expiry that it has.")

    @property
    def place(self) -> str:
        return str(self.metadata.get("place"))


def as_one_text(pieces: Iterable[tuple[str, Mapping[str, Any]]]) -> str:
    """Joins texts by their metadata, as the adapters do."""
    return "".join(_with_layout(text, metadata) for text, metadata in pieces)


def _with_layout(text: str, metadata: Mapping[str, Any]) -> str:
    line = f"{metadata.get('before', '')}{text}{metadata.get('after', '')}"
    return line if metadata.get("runs_on") or line.endswith("\n") else f"{line}\n"


class Rewrite(Owned, PieceScope):
    address: Annotated[Address, Visible]
    pieces: list[PieceDraft] = Field(
        max_length=limits.BATCH_ITEMS, fail_fast=True, description="All of them. The rest are deleted."
    )
    read: dict[UUID, int] | None = Field(
        default=None, fail_fast=True, description="The version of every piece that was read, by id."
    )
    moved_from: Address = Field(default="", description="Takes over the pieces at this address.")

    @model_validator(mode="after")
    def _places_differ(self) -> Self:
        if len({piece.place for piece in self.pieces}) < len(self.pieces):
            raise ValueError(_("pieces: Each needs its own metadata.place"))
        return self
