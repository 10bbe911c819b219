"""Workspaces and people."""

import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from memoryhub import limits
from memoryhub.access import Author
from memoryhub.actions import audit
from memoryhub.errors import Invalid, NotFound
from memoryhub.models import SetupLink, User, Workspace
from memoryhub.models.accounts import digest_of_secret
from memoryhub.vocabulary import ActorKind, Event


@transaction.atomic
def ensure_workspace(name: str, *, author: Author) -> Workspace:
    """Finds the workspace with this name or slug, or makes it."""
    name = clean_name(name, _("workspace"))
    slug = slugify(name, allow_unicode=True)[: limits.NAME]
    if not slug:
        raise Invalid(_("A workspace's name needs at least one letter or digit."))
    workspace, created = Workspace.objects.get_or_create(slug=slug, defaults={"name": name})
    if created:
        audit.record(author, Event.WORKSPACE_CREATED, workspace=workspace)
    elif name.casefold() not in (workspace.name.casefold(), workspace.slug):
        raise Invalid(_("That name is too close to the workspace “%(name)s”.") % {"name": workspace.name})
    return workspace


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
    owner = user_named(name)
    owner.is_superuser = True
    owner.set_password(password)
    owner.save()
    audit.record(Author(kind=ActorKind.MEMBER, name=owner.username), Event.OWNER_CREATED)
    return owner


def _spent_link() -> NotFound:
    return NotFound(_("This link has been used, or replaced by a newer one in the server's terminal."))


def user_named(name: str) -> User:
    name = User.normalize_username(clean_name(name, _("member")))
    if user := User.objects.filter(username=name).first():
        return user
    user = User(username=name)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise Invalid(" ".join(error.messages)) from None
    return user


def clean_name(name: str, of_what: str) -> str:
    name = name.strip()
    if not name or len(name) > limits.NAME or not name.isprintable():
        message = _("The %(what)s's name must be 1 to %(most)d printable characters.")
        raise Invalid(message % {"what": of_what, "most": limits.NAME})
    return name
