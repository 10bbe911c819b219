"""What each tool does. They call the actions that the API calls, and say in words what came of it."""

from typing import Any

from pydantic import BaseModel

from memoryhub.access import Actor
from memoryhub.actions import conversations, editing, recalling, remembering, signalling
from memoryhub.drafts import (
    ContextQuery,
    ConversationDraft,
    LessonDetails,
    MemoryChanges,
    MemoryDraft,
    QuestionDetails,
    RecallQuery,
    SignalDraft,
    parse,
)
from memoryhub.mcp.answers import Archived, Block, Found, MemoryAnswer, Outcome, TurnAnswer, Written
from memoryhub.mcp.arguments import Claim, Correction, Evidence, Lesson, OneMemory, Question
from memoryhub.models import Memory
from memoryhub.vocabulary import Kind, Status


def remember(claim: Claim, actor: Actor) -> Written:
    return _write(claim.model_dump(), actor)


def record_lesson(lesson: Lesson, actor: Actor) -> Written:
    return _write(_nested(lesson, Kind.LESSON, LessonDetails), actor)


def ask_question(question: Question, actor: Actor) -> Written:
    done = "Asked. It waits in the inbox; assume no answer until `recall` gives one."
    return _write(_nested(question, Kind.QUESTION, QuestionDetails), actor, done=done)


def recall(query: RecallQuery, actor: Actor) -> Found:
    items = [one.item for one in recalling.recall(query, actor=actor)]
    return Found(items=[MemoryAnswer.of(item) if isinstance(item, Memory) else TurnAnswer.of(item) for item in items])


def get_context(query: ContextQuery, actor: Actor) -> Block:
    context = recalling.recall_context(query, actor=actor)
    return Block(text=context.text, ids=[one.item.id for one in context.items if isinstance(one.item, Memory)])


def correct(correction: Correction, actor: Actor) -> Written:
    changes = parse(MemoryChanges, correction.model_dump(exclude={"id"}, exclude_none=True))
    changed = editing.edit_memory(correction.id, changes, actor=actor)
    if changed.held_as:
        message = "The correction is held for review. The memory stays as it was until a person approves."
        return Written.of(Outcome.HELD, message, changed.memory)
    if not changed.changeset:
        return _with_standing(Outcome.UNCHANGED, "Nothing changed: it already says this.", changed.memory)
    outcome = Outcome.HELD if changed.memory.current_status == Status.PENDING else Outcome.CORRECTED
    return _with_standing(outcome, "Corrected.", changed.memory)


def forget(which: OneMemory, actor: Actor) -> Written:
    changed = editing.delete_memory(which.id, actor=actor)
    if changed.held_as:
        message = "The deletion is held for review. The memory stays as it was until a person approves."
        return Written.of(Outcome.HELD, message, changed.memory)
    if not changed.changeset:
        return Written.of(Outcome.UNCHANGED, "Nothing changed: it was already forgotten.", changed.memory)
    message = "Forgotten. It is in the trash, where a person can restore it or erase it for good."
    return Written.of(Outcome.FORGOTTEN, message, changed.memory)


def give_signal(evidence: Evidence, actor: Actor) -> Written:
    draft = parse(SignalDraft, evidence.model_dump(exclude={"id"}))
    return _with_standing(Outcome.NOTED, "Noted.", signalling.give_signal(evidence.id, draft, actor=actor).memory)


def archive_conversation(draft: ConversationDraft, actor: Actor) -> Archived:
    conversation = conversations.archive_conversation(draft, actor=actor)
    message = "Archived. No memory was made from it."
    if draft.secrets_masked:
        message += f" Secrets were masked in it: {draft.secrets_masked}."
    return Archived(message=message, conversation_id=conversation.id)


def _nested(arguments: BaseModel, kind: Kind, details: type[BaseModel]) -> dict[str, Any]:
    """A draft holds a kind's own fields under the kind's name."""
    names = set(details.model_fields)
    return {**arguments.model_dump(exclude=names), "kind": kind, kind.value: arguments.model_dump(include=names)}


def _write(fields: dict[str, Any], actor: Actor, *, done: str = "Stored.") -> Written:
    remembered = remembering.remember(parse(MemoryDraft, fields), actor=actor)
    memory = remembered.memory
    held = memory.current_status == Status.PENDING
    if not remembered.created:
        message = "This is a repeat, so no new memory was made."
        return _with_standing(Outcome.HELD if held else Outcome.REPEAT, message, memory)
    return _with_standing(Outcome.HELD, "Received.", memory) if held else _with_standing(Outcome.STORED, done, memory)


def _with_standing(outcome: Outcome, message: str, memory: Memory) -> Written:
    """A model must never take for remembered what recall will not return."""
    if memory.current_status == Status.PENDING:
        message += " It is held for review: nobody can recall it until a person approves it."
    elif memory.current_status != Status.ACTIVE:
        message += f" It is {memory.current_status}, so recall does not return it."
    return Written.of(outcome, message, memory)
