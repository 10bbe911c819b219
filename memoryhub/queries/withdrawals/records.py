from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import NotFound
from memoryhub.models import Withdrawal
from memoryhub.queries.paging import Page, page_of


def list_withdrawals(actor: Actor, *, cursor: UUID | None, limit: int) -> Page[Withdrawal]:
    return page_of(_visible(actor), cursor=cursor, limit=limit, newest_first=True)


def get_withdrawal(actor: Actor, withdrawal_id: UUID) -> Withdrawal:
    if withdrawal := _visible(actor).filter(pk=withdrawal_id).first():
        return withdrawal
    raise NotFound(_("No such withdrawal."))


def _visible(actor: Actor) -> QuerySet[Withdrawal]:
    access.require_admin(actor)
    return actor.workspace.withdrawals.defer("tasks")
