from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub.web.fields import check_past


class RewindForm(forms.Form):
    to = forms.DateTimeField(
        label=_("Roll back to"),
        widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}),
        validators=[check_past],
        error_messages={"invalid": _("Enter a date and time, such as 2026-03-04 09:30.")},
    )
