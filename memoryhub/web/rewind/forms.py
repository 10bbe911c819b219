from datetime import datetime

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

EARLIEST_YEAR = 2000


def check_past(moment: datetime) -> None:
    if moment > timezone.now():
        raise ValidationError(_("That is in the future. Choose an earlier time."))
    if moment.year < EARLIEST_YEAR:
        raise ValidationError(_("The year must be %(year)d or later."), params={"year": EARLIEST_YEAR})


class RewindForm(forms.Form):
    to = forms.DateTimeField(
        label=_("Roll back to"),
        widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}),
        validators=[check_past],
        error_messages={"invalid": _("Enter a date and time, such as 2026-03-04 09:30.")},
    )
