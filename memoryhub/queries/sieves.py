"""Rules out most of a large store cheaply, so that only the rest is loaded and scored."""

from collections.abc import Callable, Iterator
from datetime import datetime

from django.db.models import BooleanField, ExpressionWrapper, Q

from memoryhub.models import Memory, Workspace
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.queries.paging import batched
from memoryhub.scoring import trust

TEXTS_PER_READ = 5000


def surely_trusted(bar: float, now: datetime) -> Q:
    """Memories whose trust, disputes aside, is at least `bar`. That of some others is too."""
    sure = Q(pk__in=())
    for backing, credit in trust.CREDIT.items():
        uncontradicted = Q(backing=backing, support_level__gte=credit.start)
        if credit.start * trust.KEPT_FOR_GOOD >= bar:
            sure |= uncontradicted
        elif credit.start > bar:
            sure |= uncontradicted & Q(supported_at__gt=now - trust.time_to_fall(backing, to=bar))
    return sure


def surely_doubted(bar: float, now: datetime) -> Q:
    """Memories whose trust is below `bar`. That of some others is too."""
    sure = Q(support_level__lt=bar)
    for backing, credit in trust.CREDIT.items():
        if credit.start * trust.KEPT_FOR_GOOD < bar < credit.start:
            aged = Q(supported_at__lt=now - trust.time_to_fall(backing, to=bar))
            sure |= aged & Q(backing=backing, support_level__lte=credit.start)
    return sure


def sift(
    workspace: Workspace, memories: MemoryQuerySet, *, wording: Callable[[str], object], or_else: Q
) -> Iterator[Memory]:
    """Those of `memories` that are active and pass either test, by id. Of the others, only the text is read."""
    active = workspace.memories.active().annotate(passes=ExpressionWrapper(or_else, BooleanField()))
    rows = rest = active.order_by("pk").values_list("pk", "text", "passes")
    while chunk := list(rest[:TEXTS_PER_READ]):
        for ids in batched(key for key, text, passes in chunk if passes or wording(text)):
            yield from memories.filter(pk__in=ids).order_by("pk")
        rest = rows.filter(pk__gt=chunk[-1][0])
