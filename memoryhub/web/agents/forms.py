from datetime import date, datetime, time

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memoryhub.web.rewind.forms import check_past


class DriftForm(forms.Form):
    since = forms.DateField(
        label=_("Compare with"),
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        error_messages={"invalid": _("Enter a date, such as 2026-03-04.")},
    )

    def clean_since(self) -> datetime:
        day: date = self.cleaned_data["since"]
        start = datetime.combine(day, time.min, timezone.get_current_timezone())
        check_past(start)
        return start
