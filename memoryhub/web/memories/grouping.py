"""Putting memories that a person picked from the list into an arc, or taking them out."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from memoryhub.actions.arranging import group_into_arc
from memoryhub.errors import Invalid, Outdated, Refusal
from memoryhub.web.addresses import address
from memoryhub.web.forms import page_with_form, status_of
from memoryhub.web.memories.selection import selected_ids, selected_memories, versions_read
from memoryhub.web.overruling import writer_of
from memoryhub.web.requests import WorkspaceRequest, for_reviewers
from memoryhub.web.undo import announce


@page_with_form
@for_reviewers
def group(request: WorkspaceRequest) -> HttpResponse:
    if not selected_ids(request):
        raise Invalid(_("Select one or more memories to group."))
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
