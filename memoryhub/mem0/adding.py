from typing import Any

from django.http import HttpRequest, HttpResponse

from memoryhub.access import Actor
from memoryhub.actions.drafting import Traits, archive_and_draw
from memoryhub.actions.remembering import Remembered, remember_together
from memoryhub.drafts import ConversationDraft, MemoryDraft, parse
from memoryhub.drafts.conditions import APP_KEY
from memoryhub.errors import Invalid
from memoryhub.mem0.bodies import Add
from memoryhub.mem0.routing import body_of
from memoryhub.mem0.shapes import outcome
from memoryhub.models.base import new_id
from memoryhub.vocabulary import Status

# These instruct the model, and say nothing of the user.
PROMPTS = ("system", "developer")
USERS = ("user", "human")


def add(request: HttpRequest, actor: Actor) -> HttpResponse:
    body = parse(Add, body_of(request))
    scope = body.ids()
    if not scope and not actor.pins:
        raise Invalid("Give at least one of user_id, agent_id, app_id and run_id.")
    traits = _traits(body, scope.pop("app_id", ""))
    messages = [one for one in body.messages if one.content.strip() and one.role.lower() not in PROMPTS]
    if not messages:
        raise Invalid("messages: There is no text to remember.")

    if body.infer:
        turns = [{"speaker": one.name or one.role, "text": one.content, "at": body.timestamp} for one in messages]
        draft = parse(ConversationDraft, {"turns": turns, **scope})
        said = [turn.text for turn, one in zip(draft.turns, messages, strict=True) if one.role.lower() in USERS]
        drawn = archive_and_draw(draft, traits, said=said, actor=actor)
        remarks = {"secrets_masked": draft.secrets_masked} if draft.secrets_masked else {}
        event_id, stored, drafting = drawn.conversation.id, drawn.memories, drawn.drafting
    else:
        common = {"observed_at": body.timestamp, **scope, **dict(traits)}
        drafts = [parse(MemoryDraft, {"text": one.content, **common}) for one in messages]
        event_id, stored, drafting, remarks = new_id(), remember_together(drafts, actor=actor), False, {}
    held = drafting or any(one.memory.status == Status.PENDING for one in stored)
    return outcome({"event_id": event_id, "results": [_result(one) for one in stored], **remarks}, held=held)


def _traits(body: Add, app_id: str) -> Traits:
    traits: dict[str, Any] = {"metadata": body.metadata, "expires_at": body.expiration_date}
    if app_id:
        # With a context of its own, a memory is no repeat of another app's.
        traits |= {"metadata": body.metadata | {APP_KEY: app_id}, "applies_when": f"app {app_id}"}
    return parse(Traits, traits)


def _result(remembered: Remembered) -> dict[str, Any]:
    """The platform's clients read `data`, and the self-hosted ones `memory`."""
    memory = remembered.memory
    return {
        "id": memory.id,
        "event": "ADD" if remembered.created else "NONE",
        "data": {"memory": memory.text},
        "memory": memory.text,
        "status": memory.current_status.upper(),
    }
