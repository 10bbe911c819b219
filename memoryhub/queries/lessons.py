from django.db.models import Max, QuerySet

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.language import normalise
from memoryhub.models import Conversation, Decision, Memory, Signal
from memoryhub.models.memories import Content
from memoryhub.vocabulary import COUNTER_SIGNALS, ProposalKind


def parents_of(lesson: Content) -> list[Memory]:
    """The lessons that it generalises."""
    return list(Memory.objects.filter(pk__in=lesson.lesson.get("derived_from", ()), erased_at=None).order_by("id"))


def dropped_conditions(lesson: Content) -> list[str]:
    """Where its parents applied, if it no longer says so."""
    conditions = dict.fromkeys(parent.applies_when.strip() for parent in parents_of(lesson))
    return [
        condition for condition in conditions if condition and normalise(condition) != normalise(lesson.applies_when)
    ]


def traces_of(actor: Actor, lesson: Content) -> QuerySet[Conversation]:
    return access.visible_conversations(actor).filter(pk__in=lesson.traces).order_by("started_at")


def doubts_about(lesson: Memory) -> list[Signal]:
    """Each time that it misled, and each counter-example, oldest first."""
    return list(lesson.signals.standing().filter(kind__in=COUNTER_SIGNALS, claim=lesson.claim()).order_by("id"))


def unanswered_doubts(lesson: Memory) -> list[Signal]:
    """Those that came after the last challenge was decided, and tell of something new."""
    doubts = doubts_about(lesson)
    if not doubts:
        return []
    decisions = Decision.objects.filter(
        proposal__kind=ProposalKind.CHALLENGE, proposal__items__memory=lesson, changeset__undone_at=None
    )
    decided_at = decisions.aggregate(last=Max("created_at"))["last"]
    answered = [doubt for doubt in doubts if decided_at and doubt.created_at <= decided_at]
    known_cases = {(doubt.source_ref, doubt.note) for doubt in answered} - {("", "")}
    return [doubt for doubt in doubts if doubt not in answered and (doubt.source_ref, doubt.note) not in known_cases]
