from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import NotFound
from memoryhub.models import Token, Workspace
from memoryhub.queries.paging import Page, page_of


def working_tokens(workspace: Workspace) -> QuerySet[Token]:
    """A rotated token is revoked ahead of time, and works until then."""
    return workspace.tokens.exclude(revoked_at__lte=timezone.now())


def list_tokens(actor: Actor, *, agent: str, revoked: bool, cursor: UUID | None, limit: int) -> Page[Token]:
    access.require_admin(actor)
    workspace = actor.workspace
    tokens = workspace.tokens.filter(revoked_at__lte=timezone.now()) if revoked else working_tokens(workspace)
    if agent:
        tokens = tokens.filter(agent__name=agent)
    return page_of(_with_holders(tokens), cursor=cursor, limit=limit, newest_first=True)


def get_token(actor: Actor, token_id: UUID) -> Token:
    access.require_admin(actor)
    if token := _with_holders(actor.workspace.tokens.filter(pk=token_id)).first():
        return token
    raise NotFound(_("No such token."))


def _with_holders(tokens: QuerySet[Token]) -> QuerySet[Token]:
    return tokens.select_related("agent", "membership__user")
