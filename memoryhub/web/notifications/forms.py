from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from memoryhub import limits


class WebhookForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=limits.NAME, help_text=_("The workspace's admins see this."))
    url = forms.CharField(
        label=_("Address"),
        max_length=limits.REFERENCE,
        widget=forms.URLInput({"autocomplete": "off"}),
        help_text=_("Such as that of a Slack incoming webhook. Only you see it, and no backup holds it."),
    )
    language = forms.ChoiceField(label=_("Language of the messages"), choices=settings.LANGUAGES)


class RotationForm(forms.Form):
    made_at = forms.DateTimeField()
