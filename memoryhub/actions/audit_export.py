from collections.abc import Iterator

from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.locking import locked
from memoryhub.drafts.audit import AuditFilter
from memoryhub.models import AuditEntry
from memoryhub.queries.audit import AuditSearch
from memoryhub.vocabulary import Event


def export_audit_log(wanted: AuditFilter, *, actor: Actor, as_owner: bool) -> Iterator[list[AuditEntry]]:
    """The export is on record before its first entry is read."""
    search = AuditSearch(actor, wanted, as_owner=as_owner)
    with locked(actor.workspace):
        audit.record(actor, Event.AUDIT_EXPORTED, workspace=actor.workspace)
    return search.in_chunks()
