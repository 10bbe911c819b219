"""What each person chooses for themselves."""

from memoryhub.actions.credentials import changing_account
from memoryhub.models import User
from memoryhub.vocabulary import Event


def set_email(user: User, email: str) -> None:
    """A reset link goes there, so it counts as a way in."""
    if email != user.email:
        with changing_account(user, Event.EMAIL_CHANGED):
            user.email = email
            user.save(update_fields=["email"])


def set_preferences(user: User, *, language: str, time_zone: str, uses_shortcuts: bool, wants_digest: bool) -> None:
    user.language, user.time_zone = language, time_zone
    user.uses_shortcuts, user.wants_digest = uses_shortcuts, wants_digest
    user.save(update_fields=["language", "time_zone", "uses_shortcuts", "wants_digest"])


def switch_shortcuts(user: User, *, on: bool) -> None:
    user.uses_shortcuts = on
    user.save(update_fields=["uses_shortcuts"])
