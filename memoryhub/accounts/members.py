"""Members: their roles, their removal, and the names that history holds."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.core import access, audit
from memoryhub.core.access import Actor, working_tokens
from memoryhub.core.audit import audit_ids_of
from memoryhub.core.locks import locked
from memoryhub.errors import Invalid
from memoryhub.models import AuditEntry, Invitation, Membership, Proposal, Token, User, Workspace
from memoryhub.models.accounts import InvitationQuerySet
from memoryhub.vocabulary import ActorKind, Event, Role


@dataclass(frozen=True)
class Namesake:
    """Someone whom the history of one workspace, or of the installation, knows by a name."""

    kind: ActorKind
    workspace_slug: str | None


@dataclass(frozen=True)
class WaysIn:
    has_password: bool
    has_two_factor: bool
    recovery_codes_left: int
    is_connected: bool


def add_member(workspace: Workspace, user: User, role: Role, *, invitation_id: UUID | None = None) -> Membership:
    """For actions that have checked the person's right to come in, and hold the workspace's lock."""
    membership = Membership.objects.create(workspace=workspace, user=user, role=role)
    ids = [*audit_ids_of(membership), *([invitation_id] if invitation_id else [])]
    audit.record(access.author_of(user), Event.MEMBER_ADDED, workspace=workspace, ids=ids)
    return membership


def change_role(membership_id: UUID, role: Role, *, actor: Actor) -> Membership:
    with locked(actor.workspace):
        access.require_admin(access.as_of_now(actor))
        membership = access.get_membership(actor, membership_id)
        if membership.role == role:
            return membership
        _step_down(membership, actor)
        if role == Role.VIEWER:
            _hand_back_cards(membership)
        membership.role = role
        membership.save(update_fields=["role"])
        audit.record(actor, Event.MEMBER_ROLE_CHANGED, workspace=actor.workspace, ids=audit_ids_of(membership))
        return membership


def remove_member(membership_id: UUID, *, actor: Actor, keep_tokens: Collection[UUID] = ()) -> Membership:
    """Anyone may remove themselves. Their tokens and invitations end, as do the agents' tokens that they made.

    An admin who stays can keep some of the last.
    """
    with locked(actor.workspace):
        membership = access.get_membership(actor, membership_id)
        is_leaving = not actor.is_agent and membership.user.username == actor.name
        if not is_leaving:
            access.require_admin(access.as_of_now(actor))
        _step_down(membership, actor)
        end_invitations(invitations_of(membership), actor=actor)
        ending = tokens_made_by(membership).exclude(pk__in=() if is_leaving else keep_tokens)
        if ids := list(ending.values_list("pk", flat=True)):
            Token.objects.filter(pk__in=ids).update(revoked_at=timezone.now())
            audit.record(actor, Event.TOKEN_REVOKED, workspace=actor.workspace, ids=ids)
        _hand_back_cards(membership)
        audit.record(actor, Event.MEMBER_REMOVED, workspace=actor.workspace, ids=audit_ids_of(membership))
        membership.delete()
        return membership


def end_invitations(invitations: InvitationQuerySet, *, actor: Actor) -> None:
    """For actions that hold the workspace's lock. One that had lapsed already needs no entry."""
    for invitation in invitations.usable():
        audit.record(actor, Event.INVITATION_REVOKED, workspace=actor.workspace, ids=audit_ids_of(invitation))
    invitations.delete()


def _step_down(membership: Membership, actor: Actor) -> None:
    if membership.role != Role.ADMIN:
        return
    admins = Membership.objects.filter(workspace=membership.workspace_id, role=Role.ADMIN, user__is_active=True)
    if not admins.exclude(pk=membership.pk).exists():
        message = _("%(name)s is this workspace's only admin. Make someone else an admin first.")
        raise Invalid(message % {"name": membership.user.username})
    # Deleted, so that becoming an admin again does not revive them.
    end_invitations(Invitation.objects.filter(workspace=actor.workspace, maker=membership.user), actor=actor)


def _hand_back_cards(membership: Membership) -> None:
    """Closed ones too: an undo reopens a proposal, and a stale one passes its assignee on."""
    proposals = Proposal.objects.filter(workspace=membership.workspace_id, assignee=membership.user.username)
    proposals.update(assignee="")


def members_of(actor: Actor) -> QuerySet[Membership]:
    second_factor = Authenticator.objects.filter(user=OuterRef("user"), type=Authenticator.Type.TOTP)
    members = actor.workspace.memberships.select_related("user").annotate(has_two_factor=Exists(second_factor))
    return members.order_by("user__username")


def open_invitations(actor: Actor) -> QuerySet[Invitation]:
    access.require_admin(actor)
    return Invitation.objects.usable().filter(workspace=actor.workspace).select_related("maker").order_by("-id")


def tokens_made_by(membership: Membership) -> QuerySet[Token]:
    """The agents' tokens whose secrets the member was shown, and may have kept."""
    tokens = working_tokens(membership.workspace).filter(maker=membership.user, agent__isnull=False)
    return tokens.select_related("agent").order_by("id")


def invitations_of(membership: Membership) -> InvitationQuerySet:
    """Those that the member made, and those that would let them back in."""
    theirs = Q(maker=membership.user) | Q(username=membership.user.username)
    return Invitation.objects.filter(theirs, workspace=membership.workspace_id).order_by("id")


def namesakes_of(name: str) -> list[Namesake]:
    # Compared here, because SQLite folds only ASCII.
    actors = AuditEntry.objects.values_list("actor_name", "actor_kind", "workspace").distinct()
    return [Namesake(ActorKind(kind), slug) for other, kind, slug in actors if other.casefold() == name.casefold()]


def ways_in(user: User) -> WaysIn:
    authenticators = {one.type: one for one in Authenticator.objects.filter(user=user)}
    codes = authenticators.get(Authenticator.Type.RECOVERY_CODES)
    return WaysIn(
        has_password=user.has_usable_password(),
        has_two_factor=Authenticator.Type.TOTP in authenticators,
        recovery_codes_left=len(codes.wrap().get_unused_codes()) if codes else 0,
        is_connected=bool(settings.OIDC and SocialAccount.objects.filter(user=user, provider=settings.OIDC.issuer)),
    )
