"""Entries as the page shows them, with links to what still exists and the reader may open. No memory's text is read."""

from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils.translation import gettext as _

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.models import AuditEntry, Backup, labels
from memoryhub.reports.audit_log import among, subject_ids
from memoryhub.schemas.administration import SHORT_ID_LENGTH
from memoryhub.vocabulary import Event
from memoryhub.web.addresses import address
from memoryhub.web.audit_sentences import ERASURES, sentence_of

MOST_SUBJECTS = 4


@dataclass(frozen=True)
class Subject:
    label: str = ""
    id: UUID | None = None
    url: str = ""

    @property
    def short_id(self) -> str:
        return str(self.id)[-SHORT_ID_LENGTH:]


@dataclass(frozen=True)
class Row:
    entry: AuditEntry
    actor_kind: str
    sentence: str
    subjects: list[Subject]
    more: int


def rows_of(actor: Actor, entries: list[AuditEntry], *, sought: UUID | str | None) -> list[Row]:
    shown = {entry: _shown_ids(entry, sought) for entry in _one_per_erasure(entries)}
    known = {subject.id: subject for subject in _existing(actor, {one for ids in shown.values() for one in ids})}
    actors = {name: address("audit", actor, actor=name) for name in {entry.actor_name for entry in entries}}
    kinds = labels.actor_kinds()
    return [
        Row(
            entry,
            kinds[entry.actor_kind],
            sentence_of(entry, actor_url=actors[entry.actor_name]),
            _subjects(actor, entry, [known.get(one, Subject(id=one)) for one in ids]),
            more=0 if _erasure_of(entry) else max(len(entry.ids) - MOST_SUBJECTS, 0),
        )
        for entry, ids in shown.items()
    ]


def _erasure_of(entry: AuditEntry) -> UUID | None:
    """Its id follows those of all that it erased."""
    return next(subject_ids(entry.ids[-1:]), None) if entry.event in ERASURES else None


def _one_per_erasure(entries: list[AuditEntry]) -> list[AuditEntry]:
    """The ledger repeats an erasure in data that missed it. The first entry names who asked, and stands for all."""
    first = {_erasure_of(entry) or entry.id: entry for entry in entries}
    return [entry for entry in entries if first[_erasure_of(entry) or entry.id] == entry]


def _shown_ids(entry: AuditEntry, sought: UUID | str | None) -> list[UUID]:
    erasure = _erasure_of(entry)
    first = [erasure] if erasure else list(subject_ids(entry.ids[:MOST_SUBJECTS]))
    found = subject_ids(one for one in entry.ids if one.endswith(str(sought))) if sought else ()
    return [*(one for one in found if one not in first), *first][:MOST_SUBJECTS]


def _subjects(actor: Actor, entry: AuditEntry, by_id: list[Subject]) -> list[Subject]:
    """Entries about a person or a file name them by value, so that they can still be read once those have gone."""
    if erasure := _erasure_of(entry):
        page = address("erasure", actor, erasure) if actor.is_admin else ""
        return [Subject(_("Erasure"), erasure, page) if one.id == erasure else one for one in by_id]
    match entry.event, entry.ids:
        case Event.MEMBER_ADDED | Event.MEMBER_ROLE_CHANGED | Event.MEMBER_REMOVED, [key, name, role, *invitation]:
            page = next((one.url for one in by_id if str(one.id) == key), "")
            return [Subject(name, UUID(key), page), _role(role), *_invitations(invitation)]
        case Event.MEMBER_INVITED | Event.INVITATION_REVOKED, [key, name, role]:
            return [Subject(name or _("Whoever has the link")), _role(role), *_invitations([key])]
        case Event.MEMBER_INVITED | Event.INVITATION_REVOKED, keys:
            return _invitations(keys)
        case Event.PASSWORD_RESET | Event.TWO_FACTOR_REMOVED, [name]:
            return [Subject(name)]
        case Event.BACKUP_DOWNLOADED | Event.BACKUP_UPLOADED, [file_name, *_rest]:
            return [Subject(file_name), *by_id]
    return by_id


def _role(role: str) -> Subject:
    return Subject(str(labels.roles()[role]))


def _invitations(keys: list[str]) -> list[Subject]:
    return [Subject(_("Invitation"), key) for key in subject_ids(keys)]


def _existing(actor: Actor, ids: set[UUID]) -> Iterator[Subject]:
    for key in among(access.visible_memories(actor), ids).values_list("pk", flat=True):
        yield Subject(_("Memory"), key, address("memory", actor, key))
    for key in among(access.visible_conversations(actor), ids).values_list("pk", flat=True):
        yield Subject(_("Conversation"), key, address("conversation", actor, key))
    for one in among(access.visible_proposals(actor), ids).only("kind", "rule"):
        yield Subject(_("Proposal (%(kind)s)") % {"kind": one.category.label}, one.id, address("card", actor, one.id))
    for key in actor.workspace.memberships.filter(pk__in=ids).values_list("pk", flat=True):
        yield Subject(_("Member"), key, address("members", actor))
    if not actor.is_admin:
        return
    holder = Coalesce("agent__name", "membership__user__username")
    for key, name in actor.workspace.tokens.filter(pk__in=ids).values_list("pk", holder):
        yield Subject(_("Token of %(name)s") % {"name": name}, key, address("token", actor, key))
    for key in Backup.objects.filter(pk__in=ids).values_list("pk", flat=True):
        yield Subject(_("Backup"), key, reverse("backups"))
