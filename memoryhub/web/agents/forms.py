from datetime import datetime

from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub.web.fields import check_past
from memoryhub.web.locales import start_of


class DriftForm(forms.Form):
    since = forms.DateField(
        label=_("Compare with"),
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        error_messages={"invalid": _("Enter a date, such as 2026-03-04.")},
    )

    def clean_since(self) -> datetime:
        start = start_of(self.cleaned_data["since"])
        check_past(start)
        return start
