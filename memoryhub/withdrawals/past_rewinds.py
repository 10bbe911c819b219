"""The rollbacks that were made, and taking one back however much later."""

from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.core.paging import Page, page_of
from memoryhub.errors import NotFound, Outdated
from memoryhub.memories.writing import writing
from memoryhub.models import Changeset, Memory, Version
from memoryhub.vocabulary import Event
from memoryhub.withdrawals.plans import clashing


def list_rewinds(actor: Actor, *, agent: str, cursor: UUID | None, limit: int) -> Page[Changeset]:
    """One agent's, or all of them. Each has the number of `memories` that it changed."""
    rewinds = _rewinds(actor).filter(rewound_agent=agent) if agent else _rewinds(actor)
    made = Version.objects.filter(changeset=OuterRef("pk")).values("changeset")
    counted = rewinds.annotate(memories=Subquery(made.annotate(count=Count("memory", distinct=True)).values("count")))
    return page_of(counted, cursor=cursor, limit=limit, newest_first=True)


def undo_rewind(changeset_id: UUID, *, actor: Actor) -> int:
    """Returns how many memories stay as they are. One later edit must not rule out undoing all the rest."""
    with writing(actor, Event.CHANGE_UNDONE) as write:
        changeset = _rewinds(actor).filter(pk=changeset_id).first()
        if changeset is None:
            raise NotFound(_("No such change."))
        if changeset.undone_at:
            raise Outdated(_("This has already been undone."))
        made = {version.memory_id: version for version in changeset.versions.order_by("number")}
        revisions = _revisions(changeset, made)
        if not revisions:
            raise Outdated(_("This cannot be undone: all of its memories have changed since."))
        changeset.undone_at = timezone.now()
        changeset.save(update_fields=["undone_at"])
        write.touched.append(changeset.id)
        write.revise_all(list(revisions.items()))
    return len(made) - len(revisions)


def _rewinds(actor: Actor) -> QuerySet[Changeset]:
    access.require_admin(actor)
    return actor.workspace.changesets.filter(event=Event.MEMORY_REWOUND)


def _revisions(changeset: Changeset, made: dict[UUID, Version]) -> dict[Memory, dict[str, Any]]:
    replaced = Version.objects.following().filter(changeset=changeset)
    before = Version.objects.filter(Exists(replaced), memory__in=changeset.versions.values("memory_id"))
    revisions = {
        version.memory: version.content()
        for version in before.filter(memory__erased_at=None).exclude(changeset=changeset).select_related("memory")
        if version.memory.content() == made[version.memory_id].content()
    }
    while True:
        # No memory gives way again to one that is not coming back.
        staying = made.keys() - {memory.id for memory in revisions}
        blocked = {memory for memory, content in revisions.items() if content["successor_id"] in staying}
        blocked |= clashing(changeset.workspace, revisions)
        if not blocked:
            return revisions
        revisions = {memory: content for memory, content in revisions.items() if memory not in blocked}
