"""The rows that a person ticked in the list. They travel in the address."""

from uuid import UUID

from pydantic import BaseModel, Field

from memoryhub import access, limits
from memoryhub.drafts import parse
from memoryhub.models import Memory
from memoryhub.queries.memories import load_disputes
from memoryhub.web.parsing import VersionNumber
from memoryhub.web.requests import WorkspaceRequest


class Selection(BaseModel):
    memory: list[UUID] = Field(max_length=limits.PAGE_ITEMS)


class Seen(BaseModel):
    versions: dict[UUID, VersionNumber]


def selected_ids(request: WorkspaceRequest) -> set[UUID]:
    return set(parse(Selection, {"memory": request.GET.getlist("memory")}).memory)


def selected_memories(request: WorkspaceRequest) -> list[Memory]:
    memories = [access.get_memory(request.actor, one) for one in sorted(selected_ids(request))]
    load_disputes(memories)
    return memories


def versions_read(request: WorkspaceRequest) -> dict[UUID, int]:
    versions = {one: request.POST.get(f"version-{one}") for one in selected_ids(request)}
    return parse(Seen, {"versions": versions}).versions
