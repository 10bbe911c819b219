"""The list of memories, and its indexes by user, agent and file."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from pydantic import BaseModel

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import Page, page_of
from memoryhub.errors import Invalid, Refusal
from memoryhub.memories.listing import load_disputes, matching_memories
from memoryhub.models import Memory, labels
from memoryhub.reports.adoption import Concepts, concepts_of
from memoryhub.reports.census import GroupFigures, read_figures
from memoryhub.reports.groups import Grouping, list_counted, list_groups, of_agent, page_of_file
from memoryhub.schemas import MemoryFilter
from memoryhub.schemas.values import QueryText
from memoryhub.vocabulary import Kind
from memoryhub.web.forms import Paging, parse_filled, status_of
from memoryhub.web.memories.forms import memory_tiers
from memoryhub.web.requests import WorkspaceRequest, in_workspace

PAGE_SIZE = 50
GROUPS_SHOWN = 100


class Within(Paging):
    """The entry of an index that led to the list. A user's leads to the filter `user_id`."""

    agent: QueryText = ""
    file: QueryText = ""

    @property
    def tab(self) -> str:
        return Grouping.FILE if self.file else Grouping.AGENT if self.agent else "all"


class IndexQuery(BaseModel):
    by: Grouping
    q: QueryText = ""
    cursor: QueryText = ""


@require_safe
@in_workspace
def browse(request: WorkspaceRequest) -> HttpResponse:
    try:
        if request.GET.get("by"):
            return _index_page(request, parse_filled(IndexQuery, request.GET))
        return _list_page(request, parse_filled(MemoryFilter, request.GET), parse_filled(Within, request.GET))
    except Invalid as refusal:
        return list_with_refusal(request, refusal)


def list_with_refusal(request: WorkspaceRequest, refusal: Refusal) -> HttpResponse:
    return _list_page(request, MemoryFilter(), Within(), refusal)


def _index_page(request: WorkspaceRequest, query: IndexQuery) -> HttpResponse:
    words, counted_at = query.q.strip(), None
    reading = read_figures(GroupFigures, request.actor) if query.by == Grouping.AGENT else None
    # A large store whose census names no agent may have been filled since.
    if reading and reading.figures.by_agent:
        page = list_counted(reading.figures.by_agent, containing=words, after=query.cursor, limit=GROUPS_SHOWN)
        counted_at = None if reading.is_live else reading.taken_at
    else:
        page = list_groups(request.actor, query.by, containing=words, after=query.cursor, limit=GROUPS_SHOWN)
    return render(request, "memories/index.html", {"query": query, "page": page, "counted_at": counted_at})


def _list_page(
    request: WorkspaceRequest, wanted: MemoryFilter, within: Within, refusal: Refusal | None = None
) -> HttpResponse:
    page, concepts = _memories(request.actor, wanted, within), concepts_of(request.actor.workspace)
    context = {
        "wanted": wanted,
        "within": within,
        "page": page,
        "refusal": refusal,
        "has_memories": bool(page.items) or access.visible_memories(request.actor).exists(),
        "concepts": concepts,
        "statuses": labels.statuses(),
        "kinds": _kinds(concepts, wanted.kind),
        "tiers": memory_tiers(),
    }
    return render(request, "memories/browse.html", context, status=status_of(refusal=refusal))


def _memories(actor: Actor, wanted: MemoryFilter, within: Within) -> Page[Memory]:
    matching = matching_memories(actor, wanted)
    memories = of_agent(matching, within.agent) if within.agent else matching
    if within.file:
        page = page_of_file(memories, within.file, cursor=within.cursor, limit=PAGE_SIZE)
    else:
        page = page_of(memories, cursor=within.cursor, limit=PAGE_SIZE, newest_first=True)
    load_disputes(page.items, reader=actor)
    return page


def _kinds(concepts: Concepts, chosen: Kind | None) -> labels.Labels:
    is_used: dict[str, bool] = {Kind.LESSON: concepts.lessons, Kind.QUESTION: concepts.questions}
    return {kind: label for kind, label in labels.kinds().items() if is_used.get(kind, True) or kind == chosen}
