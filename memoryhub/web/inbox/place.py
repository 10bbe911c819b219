from typing import Any
from uuid import UUID

from memoryhub.drafts import InboxFilter
from memoryhub.web.addresses import address
from memoryhub.web.parsing import Paging, parse_filled
from memoryhub.web.requests import WorkspaceRequest


class Place(Paging, InboxFilter):
    """Where in the queue a reviewer is. Every link and form in the inbox carries it along."""

    @property
    def has_fields(self) -> bool:
        """Whether the filter's form has narrowed it, as against the tabs and the kinds."""
        return any((self.agent, self.user_id, self.days, self.assignee))


def place_of(request: WorkspaceRequest) -> Place:
    return parse_filled(Place, request.GET)


def address_from(request: WorkspaceRequest, name: str, *arguments: UUID, **changes: Any) -> str:
    """A page with the request's place in its query, but for the changes."""
    return address(name, request.actor, *arguments, **(place_of(request).model_dump() | changes))
