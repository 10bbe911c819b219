"""The tokens of agents and members."""

import secrets

from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub import access, limits
from memoryhub.access import Actor
from memoryhub.actions import audit
from memoryhub.actions.accounts import clean_name, user_named
from memoryhub.actions.locking import locked
from memoryhub.errors import Invalid
from memoryhub.models import Agent, Membership, Token
from memoryhub.models.accounts import digest_of_secret
from memoryhub.vocabulary import Event, Role

TOKEN_PREFIX = "mh_"


def create_agent_token(name: str, *, actor: Actor, pinned_user_id: str = "", pinned_agent_id: str = "") -> str:
    """Returns the secret, which is stored only as a digest. Makes the agent if it is missing."""
    access.require_admin(actor)
    with locked(actor.workspace):
        agent, _created = Agent.objects.get_or_create(workspace=actor.workspace, name=clean_name(name, _("agent")))
        return _issue(actor, Token(agent=agent, pinned_user_id=pinned_user_id, pinned_agent_id=pinned_agent_id))


def create_member_token(name: str, role: Role, *, actor: Actor) -> str:
    """Makes the person a member with this role. It gives them no password."""
    access.require_admin(actor)
    with locked(actor.workspace):
        user = user_named(name)
        user.save()
        membership, joined = Membership.objects.get_or_create(
            workspace=actor.workspace, user=user, defaults={"role": role}
        )
        if membership.role != role:
            message = _("%(name)s already has the role %(role)s in this workspace.")
            raise Invalid(message % {"name": user.username, "role": membership.role})
        if joined:
            audit.record(actor, Event.MEMBER_ADDED, workspace=actor.workspace, ids=[membership.id])
        return _issue(actor, Token(membership=membership))


def revoke_token(token: Token, *, actor: Actor) -> None:
    access.require_admin(actor)
    with locked(actor.workspace):
        if actor.workspace.tokens.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
            audit.record(actor, Event.TOKEN_REVOKED, workspace=actor.workspace, ids=[token.id])


def _issue(actor: Actor, token: Token) -> str:
    for pin in (token.pinned_user_id, token.pinned_agent_id):
        if len(pin) > limits.LABEL or not pin.isprintable():
            raise Invalid(_("A pin must be at most %(most)d printable characters.") % {"most": limits.LABEL})
    secret = TOKEN_PREFIX + secrets.token_hex(32)
    token.workspace, token.digest, token.prefix = (
        actor.workspace,
        digest_of_secret(secret),
        secret[: Token.PREFIX_LENGTH],
    )
    token.save()
    audit.record(actor, Event.TOKEN_CREATED, workspace=actor.workspace, ids=[token.id])
    return secret
