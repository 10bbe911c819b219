from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub.models import BackupPlan
from memoryhub.web.locales import zone_names


def _time_zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(zone_names())]


class PlanForm(forms.ModelForm):  # type: ignore[type-arg]
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=_time_zones)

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
