from typing import Any, cast

from allauth.account.forms import LoginForm
from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.models import Invitation, User, labels
from memoryhub.models.base import new_id
from memoryhub.vocabulary import Role
from memoryhub.web.accounts.oidc import Invitee
from memoryhub.web.forms import EmailField, NewPasswordField, UsernameField
from memoryhub.web.locales import zone_names


class SignInForm(LoginForm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["login"] = UsernameField()
        self.fields["password"] = forms.CharField(
            label=_("Password"), strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
        )

    def add_prefix(self, field_name: str) -> str:
        """Password managers, and scripts, know the field as `username`."""
        return "username" if field_name == "login" else field_name


class ForgottenForm(forms.Form):
    email = EmailField()


class NewPasswordForm(forms.Form):
    password = NewPasswordField(label=_("New password"))

    def __init__(self, data: Any, *, user: User) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, self.user)
        return password


class NewAccountForm(forms.Form):
    username = UsernameField()
    password = NewPasswordField(label=_("Password"))

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, User(username=self.cleaned_data.get("username", "")))
        return password


class InvitationForm(forms.Form):
    role = forms.TypedChoiceField(label=_("Role"), choices=labels.roles, coerce=Role, initial=Role.REVIEWER)
    username = UsernameField(
        label=_("Only for this username"),
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text=_("Optional. Someone who is coming back needs it to get their name in the history again."),
    )
    # Chosen when the form is drawn, so that sending it twice makes one link.
    invitation_id = forms.UUIDField(widget=forms.HiddenInput, initial=new_id, required=False)


class NewcomerForm(NewAccountForm):
    email = EmailField(
        label=_("Email (optional)"),
        required=False,
        help_text=_("For the digest, and for a link if you forget your password."),
    )

    def __init__(self, data: Any, *, invitation: Invitation, invitee: Invitee | None) -> None:
        super().__init__(data)
        if invitee:
            self.initial = {"username": invitee["username"], "email": invitee["email"]}
            del self.fields["password"]
        if invitation.username:
            self.initial = {**self.initial, "username": invitation.username}
            self.fields["username"].disabled = True


class WorkspaceForm(forms.Form):
    name = forms.CharField(label=_("Workspace name"), max_length=limits.NAME)


class EmailForm(forms.Form):
    email = EmailField(required=False, help_text=_("For the digest, and for a link if you forget your password."))


class PreferencesForm(forms.Form):
    language = forms.ChoiceField(
        label=_("Language"), required=False, choices=[("", _("Follow the browser")), *settings.LANGUAGES]
    )
    time_zone = forms.ChoiceField(label=_("Time zone"), required=False)
    uses_shortcuts = forms.BooleanField(
        label=_("Keyboard shortcuts"), required=False, help_text=_("Single keys move through the inbox and decide.")
    )
    wants_digest = forms.BooleanField(
        label=_("Email digest"), required=False, help_text=_("Tells you what is waiting. It holds no memory text.")
    )

    def __init__(self, data: Any, *, initial: dict[str, Any], browsers_zone: str) -> None:
        super().__init__(data, initial=initial)
        following = gettext("Follow the browser (%(zone)s)") % {"zone": browsers_zone}
        zones = [("", following), *((name, name.replace("_", " ")) for name in sorted(zone_names()))]
        cast(forms.ChoiceField, self.fields["time_zone"]).choices = zones
