from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.models import Invitation, labels
from memoryhub.vocabulary import Role
from memoryhub.web.entrance.forms import NewAccountForm
from memoryhub.web.entrance.oidc import Invitee
from memoryhub.web.fields import EmailField, UsernameField


class InvitationForm(forms.Form):
    role = forms.TypedChoiceField(label=_("Role"), choices=labels.roles, coerce=Role, initial=Role.REVIEWER)
    username = UsernameField(
        label=_("Only for this username"),
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text=_("Optional. Someone who is coming back needs it to get their name in the history again."),
    )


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
