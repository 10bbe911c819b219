from functools import cache
from zoneinfo import available_timezones

from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub.models import BackupPlan


@cache
def time_zones() -> list[tuple[str, str]]:
    """Without the two names that some systems add, which are no place."""
    return [(name, name) for name in sorted(available_timezones() - {"localtime", "Factory"})]


class PlanForm(forms.ModelForm):  # type: ignore[type-arg]
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=time_zones)

    class Meta:
        model = BackupPlan
        fields = ["every_hours", "weekday", "at", "time_zone", "keep_days", "keep_weeks", "keep_months"]
        labels = {
            "every_hours": _("How often"),
            "weekday": _("Day, if weekly"),
            "at": _("At"),
            "keep_days": _("Days kept"),
            "keep_weeks": _("Weeks kept"),
            "keep_months": _("Months kept"),
        }
        widgets = {"at": forms.TimeInput({"type": "time"}, format="%H:%M")}


class AcceptanceForm(forms.Form):
    seen = forms.UUIDField()
