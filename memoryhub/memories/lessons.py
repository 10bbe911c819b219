"""What a lesson or a question carries beyond its text, and what a lesson rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.errors import Invalid
from memoryhub.language import normalise
from memoryhub.memories.conversations import citable_conversation, with_turn_counts
from memoryhub.models import Conversation, Memory, Turn
from memoryhub.models.memories import Content
from memoryhub.schemas import LessonDetails
from memoryhub.vocabulary import Kind, Stage

CASES_FOR_AN_EXPERIENCE = 2


@dataclass(frozen=True)
class Grounds:
    parents: list[Memory]
    dropped_conditions: list[str]
    traces: list[Conversation]
    deleted_traces: int


def checked_details(
    actor: Actor, memory: Memory, *, given: Mapping[str, Any], known_traces: Sequence[UUID] = ()
) -> dict[str, Any]:
    """The fields `lesson` and `question` as they should be stored. A known trace may have been deleted since."""
    for kind in (Kind.LESSON, Kind.QUESTION):
        if given.get(kind) and memory.kind != kind:
            raise Invalid(_("%(kind)s: Only a memory of the kind “%(kind)s” takes this.") % {"kind": kind})
    return {
        "lesson": _checked_lesson(actor, memory, known_traces) if memory.kind == Kind.LESSON else {},
        "question": memory.question if memory.kind == Kind.QUESTION else {},
    }


def pooled(lesson: Memory, others: Sequence[Memory]) -> dict[str, Any]:
    """The lesson's details, with the cases and traces of the others as its own."""
    cases = [*lesson.lesson["cases"], *(case for other in others for case in other.named_cases)]
    traces = [*lesson.lesson["traces"], *(str(trace) for other in others for trace in other.traces)]
    if max(len(set(cases)), len(set(traces))) > limits.LINKS:
        raise Invalid(_("lesson: A lesson can rest on at most %(most)d cases and traces.") % {"most": limits.LINKS})
    return {**lesson.lesson, "cases": list(dict.fromkeys(cases)), "traces": list(dict.fromkeys(traces))}


def _checked_lesson(actor: Actor, memory: Memory, known_traces: Sequence[UUID]) -> dict[str, Any]:
    details = LessonDetails.model_validate(memory.lesson)
    # Only this user's lessons, or shared ones: their cases and conditions are shown with this one.
    lessons = access.visible_memories(actor).filter(kind=Kind.LESSON, user_id__in=("", memory.user_id))
    parents = list(lessons.filter(pk__in=details.derived_from).exclude(pk=memory.pk).order_by("id"))
    if len(parents) < len(set(details.derived_from)):
        raise Invalid(_("lesson.derived_from: No such lesson."))
    inherited = {trace for parent in parents for trace in parent.traces}
    for trace in set(details.traces) - inherited - set(known_traces):
        citable_conversation(actor, trace, memory.user_id, field="lesson.traces")
    memory.lesson = details.model_dump(mode="json")
    memory.lesson = pooled(memory, parents)
    counts = (len(memory.named_cases), len(memory.traces), len(parents))
    if details.stage == Stage.EXPERIENCE and max(counts) < CASES_FOR_AN_EXPERIENCE:
        raise Invalid(_("lesson.cases: An experience must name at least two cases that it was drawn from."))
    return dict(memory.lesson)


def parents_of(lesson: Content) -> list[Memory]:
    """The lessons that it generalises."""
    ids = lesson.lesson.get("derived_from")
    return list(Memory.objects.filter(pk__in=ids, erased_at=None).order_by("id")) if ids else []


def dropped_conditions(lesson: Content) -> list[str]:
    """Where its parents applied, if it no longer says so."""
    conditions = dict.fromkeys(parent.applies_when.strip() for parent in parents_of(lesson))
    return [
        condition for condition in conditions if condition and normalise(condition) != normalise(lesson.applies_when)
    ]


def traces_of(actor: Actor, lesson: Content) -> QuerySet[Conversation]:
    return access.visible_conversations(actor).filter(pk__in=lesson.traces).order_by("started_at")


def grounds_of(actor: Actor, lesson: Content) -> Grounds:
    traces = list(traces_of(actor, lesson))
    return Grounds(parents_of(lesson), dropped_conditions(lesson), traces, len(lesson.traces) - len(traces))


def trace_openings(actor: Actor, lesson: Content, *, traces: int, turns: int) -> list[Conversation]:
    """The first few traces, each with its first turns as `opening`."""
    opening = Prefetch("turns", Turn.objects.filter(position__lt=turns), to_attr="opening")
    return list(with_turn_counts(traces_of(actor, lesson)).prefetch_related(opening)[:traces])
