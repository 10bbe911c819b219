from datetime import date, timedelta
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.drafts import parse
from memoryhub.drafts.audit import AuditFilter
from memoryhub.models import labels
from memoryhub.web.locales import start_of


class DayField(forms.DateField):
    default_validators = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 12, 31))]

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"), **options)


def _events() -> list[tuple[str, str]]:
    return [("", str(_("Any event"))), *labels.events().items()]


class AuditForm(forms.Form):
    actor = forms.CharField(label=_("Actor"), max_length=limits.LABEL, required=False)
    event = forms.ChoiceField(label=_("Event"), choices=_events, required=False)
    first = DayField(label=_("First day"))
    last = DayField(label=_("Last day"))
    id = forms.UUIDField(
        label=_("Id"), required=False, error_messages={"invalid": _("Enter a whole id, such as a memory's.")}
    )

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and last < first:
            self.add_error("last", _("The last day is before the first."))

    def wanted(self) -> AuditFilter:
        """The days are the viewer's, and both are included."""
        chosen = {name: value for name, value in self.cleaned_data.items() if value}
        if first := chosen.pop("first", None):
            chosen["since"] = start_of(first)
        if last := chosen.pop("last", None):
            chosen["before"] = start_of(last + timedelta(days=1))
        return parse(AuditFilter, chosen)
