"""Invitation links: the only way to a new account, besides the first-run link and the command line."""

import secrets
from datetime import timedelta
from uuid import UUID

from django.db import IntegrityError
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.accounts import credentials
from memoryhub.accounts.members import add_member, end_invitations, namesakes_of
from memoryhub.accounts.workspaces import reserved_name, user_named
from memoryhub.core import access, audit
from memoryhub.core.access import Actor
from memoryhub.core.audit import audit_ids_of
from memoryhub.core.locks import locked
from memoryhub.errors import Forbidden, Invalid, NotFound, Outdated
from memoryhub.models import Invitation, Membership, User, Workspace
from memoryhub.models.accounts import digest_of_secret
from memoryhub.models.base import new_id
from memoryhub.vocabulary import ActorKind, Event, Role

LIFETIME = timedelta(days=7)


def invite(role: Role, *, username: str = "", invitation_id: UUID | None = None, actor: Actor) -> str:
    """Returns the secret, which is stored only as a digest. With a username, nobody else can accept.

    A request that names the invitation's id can be repeated, and makes only one.
    """
    with locked(actor.workspace):
        access.require_admin(access.as_of_now(actor))
        if invitation_id and _was_made(invitation_id, actor.workspace):
            raise Outdated(_("That link has already been made, and is shown only once. If you lost it, revoke it."))
        secret = secrets.token_urlsafe(32)
        invitation = Invitation(
            id=invitation_id or new_id(),
            workspace=actor.workspace,
            maker=User.objects.get(username=actor.name),
            role=role,
            digest=digest_of_secret(secret),
            expires_at=timezone.now() + LIFETIME,
        )
        if username:
            invitee = user_named(username)
            invitation.username = invitee.username
            if invitee.pk is None:
                _check_against_history(invitee.username, invitation)
        invitation.save(force_insert=True)
        audit.record(actor, Event.MEMBER_INVITED, workspace=actor.workspace, ids=audit_ids_of(invitation))
        return secret


def _was_made(invitation_id: UUID, workspace: Workspace) -> bool:
    """Only the audit log still knows one that has been accepted or revoked."""
    on_record = workspace.audit_entries.filter(event=Event.MEMBER_INVITED, ids__0=str(invitation_id))
    return on_record.exists() or Invitation.objects.filter(pk=invitation_id).exists()


def revoke_invitation(invitation_id: UUID, *, actor: Actor) -> None:
    with locked(actor.workspace):
        access.require_admin(access.as_of_now(actor))
        invitations = Invitation.objects.filter(workspace=actor.workspace, pk=invitation_id)
        if not invitations.exists():
            raise NotFound(_("That invitation has been accepted or revoked already."))
        end_invitations(invitations, actor=actor)


def accept(secret: str, *, user: User) -> Membership:
    """A member keeps their role, and leaves the link for whoever it was meant for."""
    with locked(access.invitation_for(secret).workspace):
        # Again, now that nobody else can be accepting it.
        invitation = access.invitation_for(secret)
        return invitation.workspace.memberships.filter(user=user).first() or _use(invitation, user)


def accept_as_newcomer(
    secret: str, *, name: str, email: str = "", password: str | None = None, subject: str | None = None
) -> User:
    """Makes an account that signs in with the password, or as the OpenID Connect provider's `subject`."""
    with locked(access.invitation_for(secret).workspace):
        invitation = access.invitation_for(secret)
        user = user_named(name)
        if user.pk is not None:
            raise _taken()
        _check_against_history(user.username, invitation)
        user.email = email
        user.set_password(password)
        try:
            user.save()
        except IntegrityError:
            # In the same moment, through another workspace's invitation.
            raise _taken() from None
        if subject:
            credentials.connect_provider(user, subject)
        _use(invitation, user)
        return user


def _use(invitation: Invitation, user: User) -> Membership:
    if invitation.username not in ("", user.username):
        raise Forbidden(_("This invitation is for %(name)s.") % {"name": invitation.username})
    membership = add_member(invitation.workspace, user, Role(invitation.role), invitation_id=invitation.id)
    invitation.delete()
    return membership


def _check_against_history(name: str, invitation: Invitation) -> None:
    """History names people by value, so whoever takes a name inherits what was done under it."""
    namesakes = namesakes_of(name)
    if not namesakes:
        return
    if any(namesake.kind == ActorKind.SYSTEM for namesake in namesakes):
        raise reserved_name()
    if invitation.username != name:
        raise Invalid(_("The history already knows someone by that name. If it is you, ask for an invitation in it."))
    maker = invitation.maker
    administered = set(maker.memberships.filter(role=Role.ADMIN).values_list("workspace", flat=True))
    if not maker.is_superuser and any(namesake.workspace_slug not in administered for namesake in namesakes):
        raise Invalid(_("That name has a history outside your workspaces. Only the installation's owner can give it."))


def _taken() -> Invalid:
    return Invalid(_("That username is taken. If the account is yours, sign in to accept."))
