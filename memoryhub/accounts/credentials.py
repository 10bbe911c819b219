"""A person's ways in: password, second factor and OpenID Connect. They open every workspace, so no admin has a say."""

from collections.abc import Iterator
from contextlib import contextmanager

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from memoryhub.core import access, audit
from memoryhub.core.access import Author
from memoryhub.core.locks import refuse_if_paused
from memoryhub.errors import Invalid, NotFound, Outdated
from memoryhub.models import User
from memoryhub.vocabulary import Event


@contextmanager
def changing_account(user: User, event: Event) -> Iterator[None]:
    """For a person's change to their own ways in. The entry is the installation's, as the account is."""
    with transaction.atomic():
        yield
        audit.record(access.author_of(user), event)


def change_password(user: User, password: str) -> None:
    with changing_account(user, Event.PASSWORD_CHANGED):
        _set_password(user, password)


def _set_password(user: User, password: str | None) -> None:
    """Ends the person's sessions and reset links, which are all signed with the old password's hash."""
    user.set_password(password)
    user.save(update_fields=["password"])


def reset_key_for(user: User) -> str:
    """Good until it expires, or the person's password, email address or last sign-in changes."""
    return f"{user.pk}.{default_token_generator.make_token(user)}"


def password_mark(user: User) -> str:
    """Changes whenever the password is set or withdrawn, and tells nothing of it."""
    return salted_hmac("memoryhub.password_mark", user.password, algorithm="sha256").hexdigest()


@transaction.atomic
def withdraw_password(user: User, *, author: Author, seen: str | None = None) -> str:
    """For the owner and the command line. Returns the key with which the person chooses a new one.

    `seen` is the form's `password_mark`, so that reloading the page ends neither the link nor the new password.
    """
    refuse_if_paused()
    if seen is not None and seen != password_mark(User.objects.select_for_update(no_key=True).get(pk=user.pk)):
        raise Outdated(_("That password has been reset or changed since. For another link, start again from Members."))
    _set_password(user, None)
    audit.record(author, Event.PASSWORD_RESET, ids=[user.username])
    return reset_key_for(user)


def holder_of(reset_key: str) -> User:
    number, _dot, token = reset_key.partition(".")
    is_number = number.isascii() and number.isdigit() and len(number) < 19
    user = User.objects.filter(pk=number, is_active=True).first() if is_number else None
    if user is None or not default_token_generator.check_token(user, token):
        raise NotFound(_("This link has been used or has expired. Ask for a new one."))
    return user


@transaction.atomic
def reset_password(reset_key: str, password: str) -> User:
    User.objects.select_for_update(no_key=True).get(pk=holder_of(reset_key).pk)
    # Again, now that nobody else can be using the key.
    user = holder_of(reset_key)
    _set_password(user, password)
    audit.record(access.author_of(user), Event.PASSWORD_RESET, ids=[user.username])
    return user


@transaction.atomic
def remove_two_factor(user: User, *, author: Author) -> bool:
    """False if there was none."""
    refuse_if_paused()
    deleted, _by_table = Authenticator.objects.filter(user=user).delete()
    if deleted:
        audit.record(author, Event.TWO_FACTOR_REMOVED, ids=[user.username])
    return bool(deleted)


@transaction.atomic
def connect_provider(user: User, subject: str) -> None:
    connection, created = SocialAccount.objects.get_or_create(provider=_issuer(), uid=subject, defaults={"user": user})
    if connection.user_id != user.pk:
        raise Invalid(_("That identity is already connected to another account."))
    if created:
        audit.record(access.author_of(user), Event.SINGLE_SIGN_ON_CONNECTED)


@transaction.atomic
def disconnect_provider(user: User) -> None:
    if not user.has_usable_password():
        raise Invalid(_("Set a password first, or you could not sign in again."))
    deleted, _by_table = SocialAccount.objects.filter(user=user, provider=_issuer()).delete()
    if deleted:
        audit.record(access.author_of(user), Event.SINGLE_SIGN_ON_DISCONNECTED)


def _issuer() -> str:
    if settings.OIDC is None:
        raise NotFound(_("Single sign-on is not set up here."))
    return settings.OIDC.issuer
