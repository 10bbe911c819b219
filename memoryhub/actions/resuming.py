"""What work that a person set going checks again at every step, since much can happen between two."""

from contextlib import suppress
from dataclasses import replace

from django.db.models import Q
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import Invalid, NotFound, Outdated
from memoryhub.models import AuditEntry, Batch, Import, User, Withdrawal
from memoryhub.vocabulary import Event

Work = Batch | Import | Withdrawal


def member_who_asked(work: Work, *, needs_admin: bool = False) -> Actor:
    """For the work, or for its undo. Removing that member stops it."""
    name = work.undone_by or work.actor_name
    if user := User.objects.filter(username=name, is_active=True).first():
        with suppress(NotFound):
            actor = access.actor_for_user(user, work.workspace_id)
            if actor.is_admin if needs_admin else actor.can_review:
                return actor if work.undone_by else replace(actor, token_id=work.token_id)
    if needs_admin:
        raise Invalid(_("It was stopped, because %(name)s is no longer an admin here.") % {"name": name})
    raise Invalid(_("It was stopped, because %(name)s is no longer a reviewer here.") % {"name": name})


def refuse_after_a_restore(work: Work) -> None:
    """Whoever restored asked for the data as it was, and not for that with the rest of this work on top."""
    here = Q(workspace=work.workspace_id) | Q(workspace=None)
    if restore := AuditEntry.objects.filter(here, event=Event.BACKUP_RESTORED, created_at__gt=work.created_at).first():
        raise Outdated(_("%(actor)s restored a backup.") % {"actor": restore.actor_name})
