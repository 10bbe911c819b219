"""Entries as the page shows them, with links to what still exists. No memory's text is read."""

from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.models import AuditEntry, Backup, labels
from memoryhub.queries.audit import among, subject_ids
from memoryhub.vocabulary import Event
from memoryhub.web.addresses import address
from memoryhub.web.audit.sentences import sentence_of

MOST_SUBJECTS = 4


@dataclass(frozen=True)
class Subject:
    id: UUID | str
    label: str = ""
    url: str = ""
    name: str = ""

    @property
    def handle(self) -> str:
        """An id's end, since ids that were made together begin alike."""
        return self.name or str(self.id)[-8:]


@dataclass(frozen=True)
class Row:
    entry: AuditEntry
    actor_kind: str
    sentence: str
    subjects: list[Subject]

    @property
    def more(self) -> int:
        return max(len(self.entry.ids) - MOST_SUBJECTS, 0)


def rows_of(actor: Actor, entries: list[AuditEntry], *, sought: UUID | None) -> list[Row]:
    shown = {entry: _shown_ids(entry, sought) for entry in entries}
    known = {subject.id: subject for subject in _existing(actor, {one for ids in shown.values() for one in ids})}
    actors = {name: address("audit", actor, actor=name) for name in {entry.actor_name for entry in entries}}
    kinds = labels.actor_kinds()
    return [
        Row(
            entry,
            kinds[entry.actor_kind],
            sentence_of(entry, actor_url=actors[entry.actor_name]),
            _subjects(entry, [known.get(one, Subject(one)) for one in ids]),
        )
        for entry, ids in shown.items()
    ]


def _subjects(entry: AuditEntry, by_id: list[Subject]) -> list[Subject]:
    """Entries about a person name them by value, so that they can still be read once the person has gone."""
    match entry.event, entry.ids:
        case Event.MEMBER_ADDED | Event.MEMBER_ROLE_CHANGED | Event.MEMBER_REMOVED, [key, name, role]:
            member = next((one for one in by_id if one.url), Subject(key, name=name))
            return [member, Subject(role, name=str(labels.roles()[role]))]
        case Event.PASSWORD_RESET | Event.TWO_FACTOR_REMOVED, [name]:
            return [Subject(name, name=name)]
    return by_id


def _shown_ids(entry: AuditEntry, sought: UUID | None) -> list[UUID]:
    first = list(subject_ids(entry.ids[:MOST_SUBJECTS]))
    return [sought, *first][:MOST_SUBJECTS] if sought and sought not in first else first


def _existing(actor: Actor, ids: set[UUID]) -> Iterator[Subject]:
    for key in among(access.visible_memories(actor), ids).values_list("pk", flat=True):
        yield Subject(key, _("Memory"), address("memory", actor, key))
    for key in among(access.visible_conversations(actor), ids).values_list("pk", flat=True):
        yield Subject(key, _("Conversation"), address("conversation", actor, key))
    kinds = labels.proposal_kinds()
    for key, kind in among(access.visible_proposals(actor), ids).values_list("pk", "kind"):
        yield Subject(key, _("Proposal (%(kind)s)") % {"kind": kinds[kind]}, address("card", actor, key))
    holder = Coalesce("agent__name", "membership__user__username")
    for key, prefix, name in actor.workspace.tokens.filter(pk__in=ids).values_list("pk", "prefix", holder):
        yield Subject(key, _("Token of %(name)s") % {"name": name}, address("token", actor, key), prefix)
    for key, name in actor.workspace.memberships.filter(pk__in=ids).values_list("pk", "user__username"):
        yield Subject(key, _("Member"), address("members", actor), name)
    for key in Backup.objects.filter(pk__in=ids).values_list("pk", flat=True):
        yield Subject(key, _("Backup"), reverse("backups"))
