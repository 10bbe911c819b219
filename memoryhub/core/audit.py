"""Audit entries."""

from collections.abc import Iterable

from memoryhub.core.access import Author
from memoryhub.models import AuditEntry, Invitation, Membership, Workspace
from memoryhub.vocabulary import Event


def record(author: Author, event: Event, *, workspace: Workspace | None = None, ids: Iterable[object] = ()) -> None:
    AuditEntry.objects.create(workspace=workspace, event=event, ids=[str(one) for one in ids], **author.stamp())


def audit_ids_of(subject: Membership | Invitation) -> list[object]:
    """With the name and the role, since the entry outlives its subject. An open invitation's name is empty."""
    name = subject.user.username if isinstance(subject, Membership) else subject.username
    return [subject.id, name, subject.role]
