"""Who is in a workspace, who is invited, and whose names the history holds."""

from dataclasses import dataclass

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.models import AuditEntry, Invitation, Membership, User
from memoryhub.vocabulary import ActorKind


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


def members_of(actor: Actor) -> QuerySet[Membership]:
    second_factor = Authenticator.objects.filter(user=OuterRef("user"), type=Authenticator.Type.TOTP)
    members = actor.workspace.memberships.select_related("user").annotate(has_two_factor=Exists(second_factor))
    return members.order_by("user__username")


def open_invitations(actor: Actor) -> QuerySet[Invitation]:
    access.require_admin(actor)
    return Invitation.objects.usable().filter(workspace=actor.workspace).select_related("maker").order_by("-id")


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
