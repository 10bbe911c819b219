from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from memoryhub.models import labels
from memoryhub.policy import TUNABLE_KINDS, Policy, Sensitivity

LEVELS = {
    Sensitivity.OFF: _("Off"),
    Sensitivity.LOW: _("Low"),
    Sensitivity.NORMAL: _("Normal"),
    Sensitivity.HIGH: _("High"),
}


class SensitivityForm(forms.Form):
    def __init__(self, policy: Policy, data: QueryDict | None = None) -> None:
        super().__init__(data)
        for kind in TUNABLE_KINDS:
            label = _("Sensitivity: %(kind)s") % {"kind": labels.proposal_kinds()[kind]}
            self.fields[kind] = forms.ChoiceField(label=label, choices=LEVELS, initial=policy.sensitivity_of(kind))
