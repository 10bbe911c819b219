"""Has the optional endpoint draft memories from a conversation. What it drafts is always held for review."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access, engines
from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.jobs import enqueue
from memoryhub.actions.locking import locked
from memoryhub.actions.remembering import remember_all
from memoryhub.drafts import MemoryDraft, parse
from memoryhub.errors import Invalid
from memoryhub.models import Conversation, Turn
from memoryhub.vocabulary import ActorKind, Event, JobKind, Role, Source

# What small models can read at once.
CHARACTERS_PER_REQUEST = 12_000
MOST_DRAFTS_PER_REQUEST = 20


def request_drafts(conversation_id: UUID, *, actor: Actor) -> None:
    access.require_writer(actor)
    with locked(actor.workspace):
        conversation = access.get_conversation(actor, conversation_id)
        access.require_own(actor, conversation)
        if engines.chat() is None:
            raise Invalid(_("Drafting needs a model endpoint, and this installation has none."))
        enqueue(JobKind.DRAFT, str(conversation.id))
        audit.record(actor, Event.DRAFTS_REQUESTED, workspace=actor.workspace, ids=[conversation.id])


def draft_memories(conversation_id: str) -> None:
    """Safe to run again after a failure: a draft that is already there is a repeat."""
    conversation = Conversation.objects.select_related("workspace").filter(pk=conversation_id, deleted_at=None).first()
    if conversation is None or (endpoint := engines.chat()) is None:
        return
    drafter = Actor(
        kind=ActorKind.SYSTEM, name=endpoint.chat_model[:80], workspace=conversation.workspace, role=Role.REVIEWER
    )
    scope = {name: getattr(conversation, name) for name in ("user_id", "agent_id", "run_id")}
    for turns in _requests(conversation.turns.exclude(text="")):
        common = {"conversation_id": conversation.id, "source": Source.INFERRED, **scope}
        common["observed_at"] = min(turns[-1].at, timezone.now())
        drafts = []
        for text in endpoint.draft([(turn.speaker, turn.text[:CHARACTERS_PER_REQUEST]) for turn in turns])[
            :MOST_DRAFTS_PER_REQUEST
        ]:
            # An empty or unstorable line of a model's is no loss.
            with suppress(Invalid):
                drafts.append(parse(MemoryDraft, {"text": text, **common}))
        with locked(conversation.workspace):
            # A turn may have been erased while the model was writing.
            if not Turn.objects.filter(pk__in=[turn.pk for turn in turns], text="").exists():
                remember_all(drafts, actor=drafter, as_suggestions=True)


def _requests(turns: Iterable[Turn]) -> Iterator[list[Turn]]:
    request: list[Turn] = []
    size = 0
    for turn in turns:
        if request and size + len(turn.text) > CHARACTERS_PER_REQUEST:
            yield request
            request, size = [], 0
        request.append(turn)
        size += len(turn.text)
    if request:
        yield request
