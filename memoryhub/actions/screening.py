"""Keeps secrets out. An action passes a whole draft through here before it writes, so no field can be forgotten."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.errors import SecretFound
from memoryhub.screening.secrets import SecretKind, secrets_within
from memoryhub.vocabulary import Event

Fields = Mapping[str, Any] | Iterable[tuple[str, Any]]
"""Names and values, such as a draft's."""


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


def holds_secret(fields: Fields) -> bool:
    return any(_secrets_among(fields))


def refusal_of(findings: Iterable[tuple[str, SecretKind]]) -> SecretFound:
    """Names each field and the kind of secret in it."""
    fault = _("This seems to hold %(kind)s")
    faults = (f"{name}: {fault % {'kind': _in_words(kind)}}" for name, kind in dict.fromkeys(findings))
    message = _("%(faults)s. Secrets are not stored: leave it out, or say where it is kept.")
    return SecretFound(message % {"faults": "; ".join(faults)})


def _secrets_among(fields: Fields) -> Iterator[tuple[str, SecretKind, str]]:
    for name, value in fields.items() if isinstance(fields, Mapping) else fields:
        if value:
            yield from ((name, kind, characters) for kind, characters in secrets_within(value))


def _in_words(kind: SecretKind) -> str:
    return {
        SecretKind.API_KEY: _("an API key"),
        SecretKind.PRIVATE_KEY: _("a private key"),
        SecretKind.JWT: _("a JWT"),
        SecretKind.AUTHORIZATION: _("an authorization header"),
        SecretKind.URL_CREDENTIALS: _("credentials in a URL"),
        SecretKind.MEMORYHUB_TOKEN: _("a memoryhub token"),
        SecretKind.PASSWORD: _("a password"),
    }[kind]
