"""Who has no way in, as after a restore on a new machine: a backup holds no password and no token."""

from dataclasses import dataclass

from allauth.socialaccount.models import SocialAccount
from django.db.models import Exists, OuterRef, Prefetch, Q
from django.utils import timezone

from memoryhub.accounts.credentials import reset_key_for
from memoryhub.models import Agent, Membership, Token, User


@dataclass(frozen=True)
class LockedOut:
    people: list[tuple[User, str]]
    """Each with the key of a link at which they choose a password. The owner is first."""
    agents: list[Agent]

    def __bool__(self) -> bool:
        return bool(self.people or self.agents)


def find_locked_out(slug: str = "") -> LockedOut:
    """In one workspace or, with no slug, in all. The keys are for the owner and the command line alone."""
    within = Q(workspace=slug) if slug else Q()
    memberships = Membership.objects.filter(within).select_related("workspace").order_by("workspace")
    users = (
        User.objects.filter(Q(is_superuser=True) | Exists(memberships.filter(user=OuterRef("pk"))), is_active=True)
        .exclude(Exists(SocialAccount.objects.filter(user=OuterRef("pk"))))
        .prefetch_related(Prefetch("memberships", memberships))
        .order_by("-is_superuser", "username")
    )
    working = Token.objects.filter(agent=OuterRef("pk")).exclude(revoked_at__lte=timezone.now())
    agents = Agent.objects.filter(within, ~Exists(working)).select_related("workspace").order_by("workspace", "name")
    return LockedOut([(user, reset_key_for(user)) for user in users if not user.has_usable_password()], list(agents))
