"""What a source did itself, whichever kind of source it is."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import reduce
from itertools import accumulate
from operator import or_
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT
from django.utils.translation import gettext as _
from pydantic import BaseModel

from memoryhub.accounts.tokens import get_token
from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.errors import NotFound
from memoryhub.models import Conversation, Decision, Imprint, Proposal, Signal, Version, Withdrawal, Workspace
from memoryhub.models.base import digest_of
from memoryhub.schemas.administration import WithdrawalTarget
from memoryhub.vocabulary import RAISED_BY_HAND, ActorKind, Event, ProposalKind, ProposalStatus

# `sync` names each line of a file.
NOTE_OR_LINE = re.compile(r"(.+\.(?:md|mdc|markdown|txt)|(?:.*/)?\.\w+rules)(?::\d+)?", re.IGNORECASE)
NOTHING = Q(pk__in=())


class Identity(BaseModel):
    """What still tells a source in a backup, which has no tokens or imports, and without a reference's words."""

    asker: str = ""
    """A proposal names an agent or a member, and not the token or the import."""
    asked_from: datetime | None = None
    asked_until: datetime | None = None
    document: str = ""
    """A digest of its name."""


@dataclass(frozen=True)
class Marks:
    """The conditions that tell a source's rows from the others, at any time."""

    versions: Q
    signals: Q
    conversations: Q
    requests: Q
    deletions: Q = NOTHING


@dataclass(frozen=True)
class Trail:
    """A source's rows within the period."""

    workspace: Workspace
    marks: Marks
    target: WithdrawalTarget

    def versions(self) -> QuerySet[Version]:
        # An import's period is in its marks, since its versions can keep the dates that they had elsewhere.
        period = Q() if self.target.import_id else within(self.target)
        return Version.objects.filter(self.marks.versions, period, memory__workspace=self.workspace)

    def approved_versions(self) -> QuerySet[Version]:
        """A held change bears the name of the reviewer who let it through."""
        decisions = Decision.objects.filter(proposal__in=self._requests().filter(status=ProposalStatus.APPLIED))
        return Version.objects.filter(changeset__in=decisions.values("changeset"))

    def open_requests(self) -> QuerySet[Proposal]:
        reports = self.workspace.proposals.filter(self.marks.requests, within(self.target), rule__in=RAISED_BY_HAND)
        return (self._requests() | reports).filter(status=ProposalStatus.OPEN)

    def conversations(self) -> QuerySet[Conversation]:
        period = Q() if self.target.import_id else within(self.target)
        return self.workspace.conversations.filter(self.marks.conversations, period)

    def deleted_conversations(self) -> QuerySet[Conversation]:
        """Those of others that it put in the trash, and that are still there."""
        deleted = self.workspace.conversations.filter(self.marks.deletions, within(self.target, "deleted_at"))
        return deleted.exclude(pk__in=self.conversations()).filter(turns__position=0)

    def signal_ids(self) -> set[UUID]:
        """A merge or a conflict copies signals, and the copies go with their originals."""
        standing = Signal.objects.standing().filter(memory__workspace=self.workspace)
        theirs = self.marks.signals | Q(conversation_id__in=self.conversations().values("id"))
        period = Q() if self.target.import_id else within(self.target)
        originals = list(standing.filter(theirs, period, via=None).values_list("id", "at", "actor_name"))
        copies = standing.filter(theirs, changeset__isnull=False).values_list("id", "at", "actor_name")
        moments = {(at, name) for _id, at, name in originals}
        return {signal for signal, at, name in (*originals, *copies) if (at, name) in moments}

    def is_longer_than(self, most: int) -> bool:
        signals = Signal.objects.filter(self.marks.signals, within(self.target), memory__workspace=self.workspace)
        return any(rows[most:].exists() for rows in (self.versions(), self.conversations(), signals))

    def _requests(self) -> QuerySet[Proposal]:
        kinds = (ProposalKind.ADMIT, ProposalKind.REMOVAL)
        return self.workspace.proposals.filter(self.marks.requests, within(self.target), kind__in=kinds)


def trail_of(actor: Actor, target: WithdrawalTarget) -> Trail:
    return _trail(actor.workspace, target, identify(actor, target), [target.source_ref])


def trail_taken_by(withdrawal: Withdrawal) -> Trail:
    """What its source had done by then, in the data as it is now."""
    workspace, identity = withdrawal.workspace, Identity.model_validate(withdrawal.source)
    is_document = withdrawal.target.keys().isdisjoint(("agent", "token_id", "import_id"))
    target = WithdrawalTarget.model_validate(withdrawal.target | ({"source_ref": "?"} if is_document else {}))
    end = withdrawal.created_at + timedelta(microseconds=1)
    target = target.model_copy(update={"before": min(target.before or end, end)})
    return _trail(workspace, target, identity, _spellings_of(identity.document, workspace) if is_document else ())


def identify(actor: Actor, target: WithdrawalTarget) -> Identity:
    access.require_admin(actor)
    if target.token_id and (token := get_token(actor, target.token_id)).agent:
        return Identity(asker=token.agent.name, asked_from=token.created_at, asked_until=token.revoked_at)
    if target.import_id:
        if run := actor.workspace.imports.filter(pk=target.import_id).first():
            return Identity(asker=run.actor_name)
        # A restore brings the imprints without their import.
        if not actor.workspace.imprints.filter(import_id=target.import_id).exists():
            raise NotFound(_("No such import."))
    return Identity(document=_document_key(target.source_ref)) if target.source_ref.strip() else Identity()


def _trail(workspace: Workspace, target: WithdrawalTarget, identity: Identity, references: Collection[str]) -> Trail:
    if target.agent:
        marks = _of_author({"actor_kind": ActorKind.AGENT, "actor_name": target.agent}, Q(details__by=target.agent))
    elif target.token_id:
        marks = _of_author({"token_id": target.token_id}, _asked_by(identity))
    elif target.import_id:
        marks = _of_import(workspace, target.import_id, target, _asked_by(identity))
    else:
        marks = _of_document(references)
    return Trail(workspace, marks, target)


def within(target: WithdrawalTarget, field: str = "created_at") -> Q:
    bounds = {f"{field}__gte": target.since, f"{field}__lt": target.before}
    return Q(**{lookup: moment for lookup, moment in bounds.items() if moment})


def _of_author(stamp: dict[str, object], requests: Q) -> Marks:
    own, deletions = Q(**stamp), Q(**{f"deleted_in__{name}": value for name, value in stamp.items()})
    return Marks(versions=own, signals=own, conversations=own, requests=requests, deletions=deletions)


def _asked_by(identity: Identity) -> Q:
    bounds = {"created_at__gte": identity.asked_from, "created_at__lte": identity.asked_until}
    period = Q(**{lookup: moment for lookup, moment in bounds.items() if moment})
    return Q(period, details__by=identity.asker) if identity.asker else NOTHING


def _of_import(workspace: Workspace, import_id: UUID, target: WithdrawalTarget, requests: Q) -> Marks:
    imprints = Imprint.objects.filter(within(target), import_id=import_id, workspace=workspace)
    # Going by the item alone keeps the database on the narrower index.
    items = Imprint.objects.filter(item_id=OuterRef("memory"), before__lt=OuterRef("number"))
    made = items.filter(after__gte=OuterRef("number"), pk__in=imprints)
    held = imprints.filter(before=F("after"), before__gt=0).values("item_id")
    return Marks(
        versions=Q(Exists(made), memory__in=imprints.values("item_id")),
        signals=Q(within(target, "changeset__created_at"), changeset__batch_id=import_id),
        conversations=Q(pk__in=imprints.filter(archive=True, before=0, after__gt=0).values("item_id")),
        requests=Q(requests, items__memory__in=held),
    )


def _of_document(references: Collection[str]) -> Marks:
    def naming(field: str) -> Q:
        return reduce(or_, (_naming(field, reference) for reference in references), NOTHING)

    # A reference stays through later changes, most of which are not the document's doing.
    earlier = Version.objects.preceding().filter(naming("source_ref"))
    relayed = Q(actor_kind=ActorKind.AGENT) | Q(event=Event.MEMORY_IMPORTED)
    brought = ~Exists(earlier) | (relayed & ~Exists(earlier.filter(text=OuterRef("text"))))
    return Marks(
        versions=naming("source_ref") & brought,
        signals=naming("source_ref"),
        conversations=naming("ref"),
        requests=naming("details__changes__source_ref"),
    )


def _naming(field: str, reference: str) -> Q:
    if note := NOTE_OR_LINE.fullmatch(reference.strip()):
        return Q(**{f"{field}__iexact": note[1]}) | Q(**{f"{field}__istartswith": f"{note[1]}:"})
    return Q(**{field: reference}) | Q(**{f"{field}__iexact": reference.strip()})


def _document_key(reference: str) -> str:
    note = NOTE_OR_LINE.fullmatch(reference.strip())
    return digest_of((note[1] if note else reference.strip()).lower())


def _spellings_of(document: str, workspace: Workspace) -> set[str]:
    """The references in the workspace that have this key. Of a note's many lines, only the note's name."""
    columns: list[QuerySet[Any, Any]] = [
        Version.objects.filter(memory__workspace=workspace).values_list("source_ref", flat=True),
        Signal.objects.filter(memory__workspace=workspace).values_list("source_ref", flat=True),
        workspace.conversations.values_list("ref", flat=True),
        workspace.proposals.filter(kind=ProposalKind.ADMIT).values_list(KT("details__changes__source_ref"), flat=True),
    ]
    found = set()
    for column in columns:
        for reference in filter(None, column.order_by().distinct().iterator()):
            beginnings = accumulate(reference.split(":"), lambda head, part: f"{head}:{part}")
            found.add(next((one for one in beginnings if _document_key(one) == document), ""))
    return found - {""}
