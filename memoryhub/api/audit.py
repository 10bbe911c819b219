from datetime import datetime
from uuid import UUID

from ninja import Query, Router
from pydantic import Field

from memoryhub.api.auth import Request
from memoryhub.api.schemas import Out, PageOut, Paging
from memoryhub.core.paging import Page
from memoryhub.models import AuditEntry
from memoryhub.reports.audit_log import AuditSearch
from memoryhub.schemas.administration import AuditFilter
from memoryhub.vocabulary import ActorKind, Event

router = Router(tags=["audit"])


class AuditQuery(Paging, AuditFilter):
    pass


class AuditEntryOut(Out):
    id: UUID
    created_at: datetime
    event: Event
    actor_kind: ActorKind
    actor_name: str
    token_id: UUID | None = Field(description="The token that the actor used, if any.")
    ids: list[str] = Field(description="Of what was touched.")


@router.get("", response=PageOut[AuditEntryOut])
def read_audit_log(request: Request, query: Query[AuditQuery]) -> Page[AuditEntry]:
    """For members. Who did what to which ids in this workspace, newest first. It holds no memory text."""
    return AuditSearch(request.auth, query).page(cursor=query.cursor, limit=query.limit)
