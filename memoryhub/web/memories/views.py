"""One memory's page."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from pydantic import BaseModel

from memoryhub.core import access
from memoryhub.errors import Refusal
from memoryhub.memories.history import Step, steps_of
from memoryhub.memories.lessons import grounds_of
from memoryhub.memories.replacing import undoable_replacement
from memoryhub.memories.score_history import Replay
from memoryhub.memories.usage import RECALLS_KEPT, usage_of
from memoryhub.review.arcs import arc_of
from memoryhub.review.inbox import proposals_about
from memoryhub.review.kinds import handler_for
from memoryhub.vocabulary import Kind, Status
from memoryhub.web.changes import Changes, changes_between
from memoryhub.web.forms import VersionNumber, parse_filled, status_of
from memoryhub.web.memories.forms import ExpiryForm
from memoryhub.web.memories.scores import chart_of, explain
from memoryhub.web.requests import WorkspaceRequest, in_workspace

VERSIONS_SHOWN = 25
SIGNALS_SHOWN = 25
FELLOWS_SHOWN = 10


class HistoryQuery(BaseModel):
    before: VersionNumber | None = None


@require_safe
@in_workspace
def detail(request: WorkspaceRequest, memory_id: UUID) -> HttpResponse:
    return memory_page(request, memory_id)


def memory_page(request: WorkspaceRequest, memory_id: UUID, refusal: Refusal | None = None) -> HttpResponse:
    memory = access.get_memory(request.actor, memory_id)
    steps = steps_of(memory, before=parse_filled(HistoryQuery, request.GET).before, limit=VERSIONS_SHOWN)
    replay = Replay(memory, limit=SIGNALS_SHOWN)
    context = {
        "memory": memory,
        "refusal": refusal,
        "cards": [(card, handler_for(card).reason(card)) for card in proposals_about(request.actor, memory)],
        "replacement": undoable_replacement(memory),
        "can_signal": request.actor.can_review and memory.status != Status.DELETED,
        "explanation": explain(replay),
        "chart": chart_of(replay),
        "usage": usage_of(memory),
        "recall_days": RECALLS_KEPT.days,
        "arc": arc_of(request.actor, memory, limit=FELLOWS_SHOWN),
        "grounds": grounds_of(request.actor, memory) if memory.kind == Kind.LESSON else None,
        "history": [(step.version, _changes_in(step)) for step in steps],
        "older": steps[-1].version.number if steps and steps[-1].previous else None,
        "expiry_form": ExpiryForm(initial=memory.content()),
    }
    return render(request, "memories/detail.html", context, status=status_of(refusal=refusal))


def _changes_in(step: Step) -> Changes | None:
    return changes_between(step.previous.content(), step.version.content()) if step.previous else None
