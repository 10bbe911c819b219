"""What a caller says of a conversation, beyond its turns. It waits on the conversation until memories are drawn."""

from collections.abc import Iterable
from typing import Any, Self

from memoryhub.language.roles import NOT_USERS, USERS
from memoryhub.memories.filtering import app_of
from memoryhub.models import Conversation, Turn
from memoryhub.schemas.base import Draft
from memoryhub.schemas.conditions import APP_KEY
from memoryhub.schemas.values import Label, Metadata, Moment, Note
from memoryhub.vocabulary import ActorKind


class Traits(Draft):
    metadata: Metadata = {}
    applies_when: Note = ""
    expires_at: Moment | None = None
    users: list[Label] | None = None
    """The speakers who are users, if the caller knows their roles."""

    @classmethod
    def of(cls, conversation: Conversation) -> Self:
        return cls.model_validate(conversation.traits)

    @property
    def app(self) -> str:
        return app_of(self.metadata) or ""

    def of_memories(self) -> dict[str, Any]:
        """What each memory is given."""
        return {name: value for name, value in self if name != "users"}

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def lasting(self) -> dict[str, Any]:
        """As stored once the memories are drawn: only the app and the expiry, which bound a search of its turns."""
        app = {key: value for key, value in self.metadata.items() if key == APP_KEY}
        return type(self)(metadata=app, expires_at=self.expires_at).stored()


def speakers_who_are_users(conversation: Conversation, turns: Iterable[Turn]) -> set[str]:
    """Those who are called so, or by the user's id. Failing that, all who are not called an assistant or a tool."""
    if (given := Traits.of(conversation).users) is not None:
        return set(given)
    speakers = {turn.speaker for turn in turns if turn.text}
    named = {one for one in speakers if one.casefold() in USERS or one.casefold() == conversation.user_id.casefold()}
    others = NOT_USERS | {conversation.agent_id.casefold()}
    if conversation.actor_kind == ActorKind.AGENT:
        others |= {conversation.actor_name.casefold()}
    return named or {one for one in speakers if one.casefold() not in others}
