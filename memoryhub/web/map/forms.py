from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub.web.settings.forms import SCORE_STEP, limits_of


class PruneForm(forms.Form):
    prune_below_trust = forms.FloatField(
        label=_("Prune below trust"),
        widget=forms.NumberInput({"step": SCORE_STEP}),
        **limits_of("prune_below_trust"),
    )
    spare_from_importance = forms.FloatField(
        label=_("Spare from importance"),
        help_text=_("Its arc is spared with it."),
        widget=forms.NumberInput({"step": SCORE_STEP}),
        **limits_of("spare_from_importance"),
    )
    unused_days = forms.IntegerField(
        label=_("Unused for (days)"), help_text=_("What is in use stays."), **limits_of("unused_days")
    )
    grace_days = forms.IntegerField(
        label=_("Grace period (days)"), help_text=_("What is new stays."), **limits_of("grace_days")
    )
    memory_budget = forms.IntegerField(
        label=_("Memory budget"),
        help_text=_("Active ones. Empty means no limit."),
        required=False,
        **limits_of("memory_budget"),
    )
