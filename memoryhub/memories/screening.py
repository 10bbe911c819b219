"""Keeps secrets out of writes, and risky instructions away from agents."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _
from pydantic import BaseModel

from memoryhub.core import audit
from memoryhub.core.access import Actor
from memoryhub.errors import SecretFound
from memoryhub.memories.vouching import is_vouched_for
from memoryhub.models import Signal, User, Version, Workspace
from memoryhub.screening.destinations import addresses_in, destinations_in
from memoryhub.screening.findings import SECRET_NAMES, SecretKind
from memoryhub.screening.prose import prescreen
from memoryhub.screening.secrets import secrets_within
from memoryhub.screening.suspicion import SCREENED_FIELDS, is_suspect, passages_of, risk_in
from memoryhub.vocabulary import ActorKind, Event, SignalKind, Status

Fields = Mapping[str, Any] | Iterable[tuple[str, Any]]
"""Names and values, such as a draft's."""
WITHHELD = "[withheld: this seems to hold a risky instruction or a secret]"


def screen(fields: Fields, *, actor: Actor, about: Iterable[UUID] = (), stored: Iterable[object] = ()) -> None:
    """Refuses a secret, unless it is in what is `stored` already or a person overrules the scanner.

    Call it inside the transaction that writes, so that the audit entry of an overruling stands or falls with that.
    """
    found = list(_secrets_among(fields))
    if not found:
        return
    known = {characters for _kind, characters in secrets_within(list(stored))}
    new = [(name, kind) for name, kind, characters in found if characters not in known]
    if new and actor.overrules_scanner:
        audit.record(actor, Event.SECRET_OVERRULED, workspace=actor.workspace, ids=about)
    elif new:
        raise refusal_of(new)


def read_ahead(drafts: Iterable[BaseModel], *, actor: Actor) -> None:
    """Call it before taking the workspace's lock. Screening remembers what it found, so no writer waits for it."""
    drafts = list(drafts)
    prescreen((text for draft in drafts if (text := getattr(draft, "text", None))), for_instructions=actor.is_agent)
    for draft in drafts:
        holds_secret(draft)
        if actor.is_agent:
            is_suspect(draft.model_dump(include=set(SCREENED_FIELDS), exclude_defaults=True))


def holds_secret(fields: Fields) -> bool:
    return any(_secrets_among(fields))


def refusal_of(findings: Iterable[tuple[str, SecretKind]]) -> SecretFound:
    """Names each field and the kind of secret in it."""
    fault = _("This seems to hold %(kind)s")
    faults = (f"{name}: {fault % {'kind': _(SECRET_NAMES[kind])}}" for name, kind in dict.fromkeys(findings))
    message = _("%(faults)s. Secrets are not stored: leave it out, or say where it is kept.")
    return SecretFound(message % {"faults": "; ".join(faults)})


def _secrets_among(fields: Fields) -> Iterator[tuple[str, SecretKind, str]]:
    for name, value in fields.items() if isinstance(fields, Mapping) else fields:
        if value:
            yield from ((name, kind, characters) for kind, characters in secrets_within(value))


def is_risky(workspace: Workspace, *texts: str) -> bool:
    return any(risk_in(text) or unseen_destinations(workspace, {"text": text}) for text in texts)


def withhold(reader: Actor, rows: Iterable[object], *fields: str) -> None:
    """Nobody reviews turns and notes, so agents are not given risky ones. The rows must not be saved afterwards."""
    for row in rows if reader.is_agent else ():
        for name in fields:
            if is_risky(reader.workspace, getattr(row, name)):
                setattr(row, name, WITHHELD)


def unseen_destinations(workspace: Workspace, content: Mapping[str, Any]) -> list[str]:
    """Where the content sends something, less what members' addresses, their words and their files name."""
    wanted = {address for _field, passage in passages_of(content) for address in destinations_in(passage)}
    return sorted(address for address in wanted if not _is_known(workspace, address))


def _is_known(workspace: Workspace, address: str) -> bool:
    """An agent's own mention makes no address known."""
    if "@" in address and User.objects.filter(memberships__workspace=workspace, email__iexact=address).exists():
        return True
    imported = Version.objects.filter(memory=OuterRef("pk"), text=OuterRef("text"), event=Event.MEMORY_IMPORTED)
    from_people = is_vouched_for() | Q(Exists(imported.exclude(author_kind=ActorKind.AGENT)))
    # An account may be spaced in any way, so only its end is looked for.
    naming = (
        Q(text__icontains=address) if "." in address else Q(text__iregex="[ -]?".join(map(re.escape, address[-6:])))
    )
    denied = Signal.objects.standing().filter(
        memory=OuterRef("pk"), kind=SignalKind.CONTRADICTED, actor_kind=ActorKind.MEMBER
    )
    texts = workspace.memories.filter(naming, from_people, ~Exists(denied), status=Status.ACTIVE).values_list(
        "text", flat=True
    )
    return any(address in addresses_in(text) for text in texts.iterator(50))
