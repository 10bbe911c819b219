"""Merging, or grouping into an arc, the memories that a person ticked in the list."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from memoryhub import limits
from memoryhub.core import access
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.memories.listing import load_disputes
from memoryhub.memories.merging import merge_memories
from memoryhub.models import Memory
from memoryhub.review.arcs import group_into_arc
from memoryhub.review.kinds.merge import best_survivor
from memoryhub.schemas import parse
from memoryhub.web.addresses import address
from memoryhub.web.forms import VersionNumber, as_typed, page_with_form, parse_filled, status_of, writer_of
from memoryhub.web.memories.browsing import list_with_refusal
from memoryhub.web.memories.editing import done
from memoryhub.web.requests import WorkspaceRequest, for_reviewers
from memoryhub.web.undo import announce


class Selection(BaseModel):
    memory: list[UUID] = Field(max_length=limits.PAGE_ITEMS)


class Seen(BaseModel):
    versions: dict[UUID, VersionNumber]


class Merger(BaseModel):
    keep: UUID


def selected_ids(request: WorkspaceRequest) -> set[UUID]:
    return set(parse(Selection, {"memory": request.GET.getlist("memory")}).memory)


def selected_memories(request: WorkspaceRequest) -> list[Memory]:
    memories = [access.get_memory(request.actor, one) for one in sorted(selected_ids(request))]
    load_disputes(memories)
    return memories


def versions_read(request: WorkspaceRequest) -> dict[UUID, int]:
    versions = {one: request.POST.get(f"version-{one}") for one in selected_ids(request)}
    return parse(Seen, {"versions": versions}).versions


@page_with_form
@for_reviewers
def group(request: WorkspaceRequest) -> HttpResponse:
    if not selected_ids(request):
        return list_with_refusal(request, Invalid(_("Select one or more memories to group.")))
    if request.method != "POST":
        return _grouping_page(request)
    try:
        name = _chosen_name(request)
        changeset = group_into_arc(versions_read(request), name, actor=writer_of(request))
    except (Invalid, Outdated) as refusal:
        return _grouping_page(request, refusal)
    message = _("Grouped into an arc.") if name else _("Taken out of their arcs.")
    announce(request, message, changeset, undo_leads_to=address("memories", request.actor))
    return redirect(address("memories", request.actor, arc=name))


def _chosen_name(request: WorkspaceRequest) -> str:
    if "take_out" in request.POST:
        return ""
    if name := request.POST.get("arc", "").strip():
        return name
    raise Invalid(_("Give the arc a name."))


def _grouping_page(request: WorkspaceRequest, refusal: Refusal | None = None) -> HttpResponse:
    memories = selected_memories(request)
    arcs = sorted({memory.arc for memory in memories if memory.arc})
    name = request.POST.get("arc", arcs[0] if len(arcs) == 1 else "")
    context = {"memories": memories, "arcs": arcs, "name": name, "refusal": refusal}
    return render(request, "memories/group.html", context, status=status_of(refusal=refusal))


@page_with_form
@for_reviewers
def merge(request: WorkspaceRequest) -> HttpResponse:
    """The selection is in the address, and the versions that were read are in the form."""
    if len(selected_ids(request)) < 2:
        return list_with_refusal(request, Invalid(_("Select two or more memories to merge.")))
    if request.method != "POST":
        return _merge_page(request)
    try:
        keep, text = parse_filled(Merger, request.POST).keep, as_typed(request.POST.get("text", "")) or None
        changed = merge_memories(versions_read(request), keep=keep, text=text, actor=writer_of(request))
    except (Invalid, Outdated) as refusal:
        return _merge_page(request, refusal)
    return done(request, changed, _("Memories merged."))


def _merge_page(request: WorkspaceRequest, refusal: Refusal | None = None) -> HttpResponse:
    memories = selected_memories(request)
    chosen = next((one for one in memories if str(one.id) == request.POST.get("keep")), None)
    context = {"memories": memories, "survivor": chosen or best_survivor(memories), "refusal": refusal}
    return render(request, "memories/merge.html", context, status=status_of(refusal=refusal))
