"""A person proposes that a memory conflicts with another, or repeats it."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.core import access
from memoryhub.errors import Invalid
from memoryhub.memories.related import load_related, search_related
from memoryhub.memories.reporting import propose
from memoryhub.schemas import MemoryDraft, MemoryFilter, ProposalDraft, parse
from memoryhub.vocabulary import ProposalKind
from memoryhub.web.addresses import address
from memoryhub.web.forms import TypedField, page_with_form, parse_filled, posted, status_of, writer_of
from memoryhub.web.problems import sentence_of
from memoryhub.web.requests import WorkspaceRequest, for_reviewers

CANDIDATES_SHOWN = 8


class ProposalForm(forms.Form):
    other = forms.UUIDField(error_messages={"required": _("Choose the other memory.")})
    kind = forms.ChoiceField(
        label=_("What is the matter?"),
        choices=[
            (ProposalKind.CONFLICT.value, _("They cannot both be true")),
            (ProposalKind.MERGE.value, _("They say the same thing")),
        ],
    )
    reason = TypedField(label=_("Why?"), rows=2, required=True, max_length=limits.NOTE_TEXT)


@page_with_form
@for_reviewers
def propose_about(request: WorkspaceRequest, memory_id: UUID) -> HttpResponse:
    actor, form, fault = request.actor, ProposalForm(posted(request)), None
    memory = access.get_memory(actor, memory_id)
    if form.is_valid():
        fields = {"memory_ids": [memory.id, form.cleaned_data.pop("other")], **form.cleaned_data}
        try:
            reported = propose(parse(ProposalDraft, fields), actor=writer_of(request))
        except Invalid as refusal:
            fault = refusal
            form.add_error(None, sentence_of(refusal))
        else:
            messages.success(request, _("Proposed.") if reported.created else _("This was in the inbox already."))
            return redirect(address("card", actor, reported.proposal.id))
    words = parse_filled(MemoryFilter, request.GET).q
    like = MemoryDraft.model_construct(text=words or memory.text, user_id=memory.user_id)
    candidates = load_related(memory, search_related(like, actor=actor), limit=CANDIDATES_SHOWN, actor=actor)
    context = {"memory": memory, "form": form, "fault": fault, "words": words, "candidates": candidates}
    return render(request, "memories/propose.html", context, status=status_of(form))
