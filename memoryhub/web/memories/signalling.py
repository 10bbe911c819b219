"""A person's word on a memory: that it is true, that it matters, or that it no longer does."""

from django.http import HttpResponse
from django.utils.translation import gettext as _

from memoryhub.actions.signalling import give_signal
from memoryhub.drafts import SignalDraft
from memoryhub.models import Memory
from memoryhub.vocabulary import SignalKind
from memoryhub.web.memories.editing import done, on_memory_page
from memoryhub.web.requests import WorkspaceRequest


@on_memory_page
def confirm(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return _give(request, memory, version, SignalKind.CONFIRMED, _("Confirmed as true. Its importance is unchanged."))


@on_memory_page
def protect(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return _give(request, memory, version, SignalKind.MATTERS, _("Protected. Its trust is unchanged."))


@on_memory_page
def release(request: WorkspaceRequest, memory: Memory, version: int) -> HttpResponse:
    return _give(request, memory, version, SignalKind.RELEASED, _("It no longer matters. Its trust is unchanged."))


def _give(request: WorkspaceRequest, memory: Memory, version: int, kind: SignalKind, message: str) -> HttpResponse:
    return done(request, give_signal(memory.id, SignalDraft(kind=kind), actor=request.actor, version=version), message)
