from collections.abc import Iterable

from memoryhub.access import Author
from memoryhub.models import AuditEntry, Workspace
from memoryhub.vocabulary import Event


def record(author: Author, event: Event, *, workspace: Workspace | None = None, ids: Iterable[object] = ()) -> None:
    AuditEntry.objects.create(workspace=workspace, event=event, ids=[str(one) for one in ids], **author.stamp())
