"""Searches the audit log, newest first. Every search is a few indexed ranges, merged here."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from memoryhub.core import access, audit
from memoryhub.core.access import Actor
from memoryhub.core.locks import locked
from memoryhub.core.paging import Page, Row
from memoryhub.errors import Invalid
from memoryhub.models import AuditEntry, AuditMention, Census, User, Workspace
from memoryhub.schemas.administration import AuditFilter
from memoryhub.vocabulary import ActorKind, Event, Role

Entries = QuerySet[AuditEntry]

# An entry is dated before it is committed, so a census can miss one that is a little older than itself.
LONGEST_COMMIT = timedelta(minutes=10)
EXPORT_CHUNK = 500
INVITATIONS = (Event.MEMBER_INVITED, Event.INVITATION_REVOKED)


class AuditSearch:
    def __init__(self, actor: Actor, wanted: AuditFilter, *, reader: User | None = None) -> None:
        """A `reader` who is signed in also sees their share of the entries that belong to no workspace."""
        access.require_whole_view(actor)
        self._sees_invitees = actor.role == Role.ADMIN
        self._visible = Q(workspace=actor.workspace)
        ranges = _naming(wanted.id, actor.workspace) if wanted.id else [actor.workspace.audit_entries.all()]
        if reader:
            share = _installations_share(reader)
            self._visible |= share
            ranges.append(AuditEntry.objects.filter(share, _names(wanted.id) if wanted.id else Q()))
        lookups = {
            "actor_name": wanted.actor,
            "event": wanted.event,
            "created_at__gte": wanted.since,
            "created_at__lt": wanted.before,
        }
        given = {lookup: value for lookup, value in lookups.items() if value}
        self._ranges = [entries.filter(**given).order_by("-created_at", "-id") for entries in ranges]

    def page(self, *, cursor: UUID | None, limit: int) -> Page[AuditEntry]:
        found = self._after(self._entry_at(cursor) if cursor else None, limit + 1)
        return Page(found[:limit], found[limit - 1].id if len(found) > limit else None)

    def in_chunks(self) -> Iterator[list[AuditEntry]]:
        """Holds no cursor open while the caller works."""
        last = None
        while entries := self._after(last, EXPORT_CHUNK):
            yield entries
            last = entries[-1]

    def _after(self, last: AuditEntry | None, limit: int) -> list[AuditEntry]:
        older = Q(created_at__lte=last.created_at) & ~Q(created_at=last.created_at, id__gte=last.id) if last else Q()
        found = [entry for entries in self._ranges for entry in entries.filter(older)[:limit]]
        if not self._sees_invitees:
            # The Members page tells only admins who is invited.
            for invitation in (entry for entry in found if entry.event in INVITATIONS):
                del invitation.ids[1:]
        return sorted(found, key=lambda entry: (entry.created_at, entry.id), reverse=True)[:limit]

    def _entry_at(self, cursor: UUID) -> AuditEntry:
        if entry := AuditEntry.objects.filter(self._visible, pk=cursor).first():
            return entry
        raise Invalid(_("cursor: No such entry. Start again from the first page."))


def subject_ids(ids: Iterable[str]) -> Iterator[UUID]:
    """Those of an entry's ids that can be looked up."""
    for one in ids:
        with suppress(ValueError):
            yield UUID(one)


def among(rows: QuerySet[Row], keys: Iterable[UUID]) -> QuerySet[Row]:
    """`rows.filter(pk__in=keys)`, put so that SQLite looks up the keys rather than walk the whole workspace."""
    return rows.model._default_manager.filter(Exists(rows.filter(pk=OuterRef("pk"))), pk__in=keys)


def _installations_share(reader: User) -> Q:
    """All for the owner. For anyone else, what they did to their own account, and what was done to it."""
    if reader.is_superuser:
        return Q(workspace=None)
    by_them = Q(actor_kind=ActorKind.MEMBER, actor_name=reader.username)
    to_them = Q(event__in=(Event.PASSWORD_RESET, Event.TWO_FACTOR_REMOVED), ids=[reader.username])
    return Q(by_them | to_them, workspace=None)


def _names(subject_id: UUID | str) -> Q:
    """In the JSON text a quote follows each id, so a short one matches only an id's end."""
    return Q(ids__icontains=f'{subject_id}"')


def _naming(subject_id: UUID | str, workspace: Workspace) -> list[Entries]:
    """The last census indexed what was there then. Only what came later is read through."""
    read_through = workspace.audit_entries.filter(_names(subject_id))
    censuses = Census.objects.filter(workspace=workspace, index_epoch=workspace.index_epoch)
    taken_at = censuses.values_list("taken_at", flat=True).first()
    if taken_at is None:
        return [read_through]
    border = taken_at - LONGEST_COMMIT
    named = Q(subject_id=subject_id) if isinstance(subject_id, UUID) else Q(subject_id__iendswith=subject_id)
    mentions = AuditMention.objects.filter(named).values_list("entry_id", flat=True)
    indexed = among(workspace.audit_entries.filter(created_at__lt=border), mentions)
    return [indexed, read_through.filter(created_at__gte=border)]


def export_audit_log(wanted: AuditFilter, *, actor: Actor, reader: User) -> Iterator[list[AuditEntry]]:
    """The export is on record before its first entry is read."""
    search = AuditSearch(actor, wanted, reader=reader)
    with locked(actor.workspace):
        audit.record(actor, Event.AUDIT_EXPORTED, workspace=actor.workspace)
    return search.in_chunks()
