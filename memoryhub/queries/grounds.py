"""What a lesson rests on, gathered for a person to check."""

from dataclasses import dataclass

from django.db.models import Prefetch

from memoryhub.access import Actor
from memoryhub.models import Conversation, Memory, Turn
from memoryhub.models.memories import Content
from memoryhub.queries.conversations import with_turn_counts
from memoryhub.queries.lessons import dropped_conditions, parents_of, traces_of


@dataclass(frozen=True)
class Grounds:
    parents: list[Memory]
    dropped_conditions: list[str]
    traces: list[Conversation]
    deleted_traces: int


def grounds_of(actor: Actor, lesson: Content) -> Grounds:
    traces = list(traces_of(actor, lesson))
    return Grounds(parents_of(lesson), dropped_conditions(lesson), traces, len(lesson.traces) - len(traces))


def trace_openings(actor: Actor, lesson: Content, *, traces: int, turns: int) -> list[Conversation]:
    """The first few traces, each with its first turns as `opening`."""
    opening = Prefetch("turns", Turn.objects.filter(position__lt=turns), to_attr="opening")
    return list(with_turn_counts(traces_of(actor, lesson)).prefetch_related(opening)[:traces])
