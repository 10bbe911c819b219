"""Merging memories that a person picked from the list."""

from http import HTTPStatus
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from memoryhub import access, limits
from memoryhub.actions.merging import merge_memories
from memoryhub.actions.proposals.merge import best_survivor
from memoryhub.drafts import parse
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.queries.memories import load_disputes
from memoryhub.web.memories.editing import done
from memoryhub.web.parsing import VersionNumber, as_typed
from memoryhub.web.requests import WorkspaceRequest, for_reviewers


class Selection(BaseModel):
    memory: list[UUID] = Field(max_length=limits.PAGE_ITEMS)


class Merger(BaseModel):
    versions: dict[UUID, VersionNumber]
    keep: UUID


@for_reviewers
def merge(request: WorkspaceRequest) -> HttpResponse:
    """The selection is in the address, and the versions that were read are in the form."""
    ids = set(parse(Selection, {"memory": request.GET.getlist("memory")}).memory)
    if len(ids) < 2:
        raise Invalid(_("Select two or more memories to merge."))
    if request.method != "POST":
        return _merge_page(request, ids)
    try:
        versions = {one: request.POST.get(f"version-{one}") for one in ids}
        merger = parse(Merger, {"versions": versions, "keep": request.POST.get("keep")})
        text = as_typed(request.POST.get("text", "")) or None
        changed = merge_memories(merger.versions, keep=merger.keep, text=text, actor=request.actor)
    except (Invalid, Outdated) as refusal:
        return _merge_page(request, ids, refusal)
    return done(request, changed, _("Memories merged."))


def _merge_page(request: WorkspaceRequest, ids: set[UUID], refusal: Refusal | None = None) -> HttpResponse:
    memories = [access.get_memory(request.actor, one) for one in sorted(ids)]
    load_disputes(memories)
    chosen = next((one for one in memories if str(one.id) == request.POST.get("keep")), None)
    context = {"memories": memories, "survivor": chosen or best_survivor(memories), "refusal": refusal}
    return render(request, "memories/merge.html", context, status=refusal.status if refusal else HTTPStatus.OK)
