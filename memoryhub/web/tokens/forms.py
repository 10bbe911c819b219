from datetime import timedelta

from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.models.base import new_id


class PinsForm(forms.Form):
    pinned_user_id = forms.CharField(
        label=_("Pin to a user_id"),
        help_text=_("Optional. It then sees only this user's memories and the shared ones."),
        max_length=limits.LABEL,
        required=False,
    )
    pinned_agent_id = forms.CharField(
        label=_("Pin to an agent_id"),
        help_text=_("Optional. It then sees only this agent's memories and the shared ones."),
        max_length=limits.LABEL,
        required=False,
    )


class TokenForm(PinsForm):
    name = forms.CharField(
        label=_("Agent's name"), help_text=_("A new name makes a new agent."), max_length=limits.NAME
    )
    # Chosen when the form is drawn, so that sending it twice makes one token.
    token_id = forms.UUIDField(widget=forms.HiddenInput, initial=new_id)

    field_order = ["name"]


class RotationForm(forms.Form):
    grace = forms.TypedChoiceField(
        label=_("The old token stops working"),
        choices={0: _("At once"), 1: _("In an hour"), 24: _("In a day"), 168: _("In a week")},
        coerce=lambda hours: timedelta(hours=int(hours)),
    )
