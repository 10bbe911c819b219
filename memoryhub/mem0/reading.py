from uuid import UUID

from django.http import HttpRequest, HttpResponse

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.recalling import recall_filtered
from memoryhub.drafts import parse
from memoryhub.drafts.recall import FilteredQuery
from memoryhub.errors import NotFound
from memoryhub.mem0.bodies import Listing, Paging, Search
from memoryhub.mem0.routing import answer, body_of, query_of
from memoryhub.mem0.scores import as_mem0_score, as_recall_score
from memoryhub.mem0.shapes import memory_out, page_out, step_out
from memoryhub.models import Memory, Turn, Version
from memoryhub.queries.filtering import ids_in_use, numbered_page, readable
from memoryhub.vocabulary import Status

TOP_K = 10
PAGE_SIZE = 100


def ping(request: HttpRequest, actor: Actor) -> HttpResponse:
    # Given an address, the client would report it to mem0's telemetry.
    return answer({"status": "ok", "org_id": "memoryhub", "project_id": actor.workspace.slug, "user_email": None})


def search(request: HttpRequest, actor: Actor) -> HttpResponse:
    body = parse(Search, body_of(request))
    query = FilteredQuery(
        query=body.query,
        condition=body.condition(),
        limit=body.top_k or TOP_K,
        least_score=as_recall_score(body.threshold or 0),
        with_weak=body.threshold == 0,
        with_expired=body.show_expired,
    )
    results = [
        memory_out(one.item) | {"score": as_mem0_score(one.score)}
        for one in recall_filtered(query, actor=actor)
        if isinstance(one.item, Memory)
    ]
    return answer({"results": results})


def get_all(request: HttpRequest, actor: Actor) -> HttpResponse:
    body = parse(Listing, body_of(request) | query_of(request))
    size = body.page_size or PAGE_SIZE
    matches = readable(actor, body.condition(), with_expired=body.show_expired)
    count, memories = numbered_page(actor, matches, start=(body.page - 1) * size, size=size)
    return page_out(request, [memory_out(memory) for memory in memories], count=count, page=body.page, size=size)


def get(request: HttpRequest, actor: Actor, memory_id: str) -> HttpResponse:
    return answer(memory_out(existing(actor, memory_id)))


def history(request: HttpRequest, actor: Actor, memory_id: str) -> HttpResponse:
    versions = list(access.get_memory(actor, _as_id(memory_id)).versions.order_by("number"))
    steps = zip(versions, [None, *versions], strict=False)
    return answer([step_out(version, before, [] if before else _input(actor, version)) for version, before in steps])


def entities(request: HttpRequest, actor: Actor) -> HttpResponse:
    paging = parse(Paging, query_of(request))
    found = [(field.removesuffix("_id"), name) for field, name in ids_in_use(actor)]
    # The client's `reset` deletes what one page names, so by default that is all of them.
    size = paging.page_size or len(found)
    shown = found[(paging.page - 1) * size : paging.page * size]
    results = [{"id": f"{kind}:{name}", "name": name, "type": kind} for kind, name in shown]
    return page_out(request, results, count=len(found), page=paging.page, size=size)


def existing(actor: Actor, memory_id: str | UUID) -> Memory:
    """To mem0's clients, what is in the trash is gone."""
    memory = access.get_memory(actor, _as_id(str(memory_id)))
    if memory.status == Status.DELETED:
        raise NotFound("The memory has been deleted.")
    return memory


def _as_id(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise NotFound("No such memory.") from None


def _input(actor: Actor, version: Version) -> list[Turn]:
    cited = access.visible_conversations(actor).filter(pk__in=version.traces, user_id__in=("", version.user_id))
    return [turn for one in cited for turn in one.turns.exclude(text="")]
