"""Roles, removal and leaving."""

from uuid import UUID

from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.locking import locked
from memoryhub.errors import Invalid
from memoryhub.models import Invitation, Membership, Proposal, User, Workspace
from memoryhub.vocabulary import Event, Role


def add_member(workspace: Workspace, user: User, role: Role) -> Membership:
    """For actions that have checked the person's right to come in, and hold the workspace's lock."""
    membership = Membership.objects.create(workspace=workspace, user=user, role=role)
    audit.record(access.author_of(user), Event.MEMBER_ADDED, workspace=workspace, ids=audit_ids_of(membership))
    return membership


def change_role(membership_id: UUID, role: Role, *, actor: Actor) -> Membership:
    with locked(actor.workspace):
        access.require_admin(access.as_of_now(actor))
        membership = access.get_membership(actor, membership_id)
        if membership.role == role:
            return membership
        _step_down(membership)
        if role == Role.VIEWER:
            _hand_back_cards(membership)
        membership.role = role
        membership.save(update_fields=["role"])
        audit.record(actor, Event.MEMBER_ROLE_CHANGED, workspace=actor.workspace, ids=audit_ids_of(membership))
        return membership


def remove_member(membership_id: UUID, *, actor: Actor) -> Membership:
    """Anyone may remove themselves. The member's tokens go with the membership, and every page looks it up anew."""
    with locked(actor.workspace):
        membership = access.get_membership(actor, membership_id)
        if actor.is_agent or membership.user.username != actor.name:
            access.require_admin(access.as_of_now(actor))
        _step_down(membership)
        _hand_back_cards(membership)
        audit.record(actor, Event.MEMBER_REMOVED, workspace=actor.workspace, ids=audit_ids_of(membership))
        membership.delete()
        return membership


def _step_down(membership: Membership) -> None:
    if membership.role != Role.ADMIN:
        return
    admins = Membership.objects.filter(workspace=membership.workspace_id, role=Role.ADMIN, user__is_active=True)
    if not admins.exclude(pk=membership.pk).exists():
        message = _("%(name)s is this workspace's only admin. Make someone else an admin first.")
        raise Invalid(message % {"name": membership.user.username})
    # Deleted, so that becoming an admin again does not revive them.
    Invitation.objects.filter(workspace=membership.workspace_id, maker=membership.user).delete()


def _hand_back_cards(membership: Membership) -> None:
    """Closed ones too: an undo reopens a card, and a stale one passes its assignee on."""
    cards = Proposal.objects.filter(workspace=membership.workspace_id, assignee=membership.user.username)
    cards.update(assignee="")


def audit_ids_of(membership: Membership) -> list[object]:
    """With the name and the role, since the entry outlives the membership."""
    return [membership.id, membership.user.username, membership.role]
