"""A confirmed plan as it is stored: ids and version numbers, so that erasure need not chase it."""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from typing import Any, NotRequired, TypedDict
from uuid import UUID

from django.db.models import QuerySet

from memoryhub.models import Conversation, Signal
from memoryhub.queries.paging import batched
from memoryhub.queries.withdrawals import Effect, Step, WithdrawalPlan

# Other writers wait for one stretch of so many tasks. A conversation counts as several, for its turns.
STRETCH = 250
CONVERSATION = 12


class Verb(StrEnum):
    CLOSE = auto()
    DISABLE = auto()
    REVERT = auto()
    SILENCE = auto()
    TRASH = auto()
    UNTRASH = auto()


class Task(TypedDict):
    verb: str
    id: str
    version: NotRequired[int]
    """The memory's, as it was previewed."""
    origins: NotRequired[dict[str, int]]
    """For each field, the version to take it from."""
    has_its_words: NotRequired[bool]
    changeset: NotRequired[str | None]
    """What a signal or a deletion belonged to."""


def tasks_of(plan: WithdrawalPlan) -> list[Task]:
    # Those that give up their words go before those that may need them.
    steps = sorted(plan.changing, key=lambda step: list(Effect).index(step.effect))
    return [
        *(Task(verb=Verb.CLOSE, id=str(one)) for one in plan.proposal_ids),
        *map(_task_for, steps),
        *(Task(verb=Verb.TRASH, id=str(one)) for one in plan.conversation_ids),
        *_with_changesets(
            Verb.UNTRASH, Conversation.objects.values_list("id", "deleted_in"), plan.restored_conversation_ids
        ),
        *_with_changesets(Verb.SILENCE, Signal.objects.values_list("id", "changeset"), plan.signal_ids),
    ]


def first_stretch(tasks: Iterable[Task]) -> list[Task]:
    stretch, size = [], 0
    for task in tasks:
        stretch.append(task)
        size += CONVERSATION if task["verb"] in (Verb.TRASH, Verb.UNTRASH) else 1
        if size >= STRETCH:
            break
    return stretch


def _task_for(step: Step) -> Task:
    return Task(
        verb=Verb.DISABLE if step.effect == Effect.DISABLE else Verb.REVERT,
        id=str(step.memory.id),
        version=step.memory.version,
        origins={name: version.number for name, version in step.trace.origins.items()},
        has_its_words=step.trace.has_its_words,
    )


def _with_changesets(verb: Verb, rows: QuerySet[Any, tuple[UUID, UUID | None]], ids: Iterable[UUID]) -> Iterator[Task]:
    for batch in batched(ids):
        for row_id, changeset_id in rows.filter(pk__in=batch):
            yield Task(verb=verb, id=str(row_id), changeset=str(changeset_id) if changeset_id else None)
