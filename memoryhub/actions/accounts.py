"""Workspaces, people, agents and their tokens."""

import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from memoryhub import access, limits
from memoryhub.access import Actor, Author
from memoryhub.actions import audit
from memoryhub.actions.locking import locked
from memoryhub.errors import Invalid, NotFound
from memoryhub.models import Agent, Membership, SetupLink, Token, User, Workspace
from memoryhub.models.accounts import digest_of_secret
from memoryhub.vocabulary import ActorKind, Event, Role

TOKEN_PREFIX = "mh_"


@transaction.atomic
def ensure_workspace(name: str, *, author: Author) -> Workspace:
    """Finds the workspace with this name or slug, or makes it."""
    name = _clean_name(name, _("workspace"))
    slug = slugify(name, allow_unicode=True)[: limits.NAME]
    if not slug:
        raise Invalid(_("A workspace's name needs at least one letter or digit."))
    workspace, created = Workspace.objects.get_or_create(slug=slug, defaults={"name": name})
    if created:
        audit.record(author, Event.WORKSPACE_CREATED, workspace=workspace)
    elif name.casefold() not in (workspace.name.casefold(), workspace.slug):
        raise Invalid(_("That name is too close to the workspace “%(name)s”.") % {"name": workspace.name})
    return workspace


def create_agent_token(name: str, *, actor: Actor, pinned_user_id: str = "", pinned_agent_id: str = "") -> str:
    """Returns the secret, which is stored only as a digest. Makes the agent if it is missing."""
    access.require_admin(actor)
    with locked(actor.workspace):
        agent, _created = Agent.objects.get_or_create(workspace=actor.workspace, name=_clean_name(name, _("agent")))
        return _issue(actor, Token(agent=agent, pinned_user_id=pinned_user_id, pinned_agent_id=pinned_agent_id))


def create_member_token(name: str, role: Role, *, actor: Actor) -> str:
    """Makes the person a member with this role. It gives them no password."""
    access.require_admin(actor)
    with locked(actor.workspace):
        user = _user_named(name)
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


def issue_setup_secret() -> str | None:
    """The secret of a new first-run link, which replaces any earlier one. None once there is an owner."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    secret = secrets.token_urlsafe(32)
    SetupLink.objects.update_or_create(pk=SetupLink.ONLY_ID, defaults={"digest": digest_of_secret(secret)})
    return secret


def check_setup_secret(secret: str) -> None:
    has_owner = User.objects.filter(is_superuser=True).exists()
    if has_owner or not SetupLink.objects.filter(digest=digest_of_secret(secret)).exists():
        raise _spent_link()


@transaction.atomic
def create_owner(secret: str, *, name: str, password: str) -> User:
    """A member that `token create` made under the same name becomes the owner."""
    check_setup_secret(secret)
    deleted, _by_table = SetupLink.objects.filter(digest=digest_of_secret(secret)).delete()
    if not deleted:
        raise _spent_link()
    owner = _user_named(name)
    owner.is_superuser = True
    owner.set_password(password)
    owner.save()
    audit.record(Author(kind=ActorKind.MEMBER, name=owner.username), Event.OWNER_CREATED)
    return owner


def _spent_link() -> NotFound:
    return NotFound(_("This link has been used, or replaced by a newer one in the server's terminal."))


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


def _user_named(name: str) -> User:
    name = User.normalize_username(_clean_name(name, _("member")))
    if user := User.objects.filter(username=name).first():
        return user
    user = User(username=name)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise Invalid(" ".join(error.messages)) from None
    return user


def _clean_name(name: str, of_what: str) -> str:
    name = name.strip()
    if not name or len(name) > limits.NAME or not name.isprintable():
        message = _("The %(what)s's name must be 1 to %(most)d printable characters.")
        raise Invalid(message % {"what": of_what, "most": limits.NAME})
    return name
