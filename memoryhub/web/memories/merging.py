"""Merging memories that a person picked from the list."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from pydantic import BaseModel

from memoryhub.actions.merging import merge_memories
from memoryhub.actions.proposals.merge import best_survivor
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.web.forms import page_with_form, status_of
from memoryhub.web.memories.editing import done
from memoryhub.web.memories.selection import selected_ids, selected_memories, versions_read
from memoryhub.web.overruling import writer_of
from memoryhub.web.parsing import as_typed, parse_filled
from memoryhub.web.requests import WorkspaceRequest, for_reviewers


class Merger(BaseModel):
    keep: UUID


@page_with_form
@for_reviewers
def merge(request: WorkspaceRequest) -> HttpResponse:
    """The selection is in the address, and the versions that were read are in the form."""
    if len(selected_ids(request)) < 2:
        raise Invalid(_("Select two or more memories to merge."))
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
