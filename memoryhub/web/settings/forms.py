"""Forms for parts of the policy. Their limits are read from it, so that the two cannot disagree."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub.policy import Policy

# Scores are shown to two places.
SCORE_STEP = 0.01


def limits_of(name: str) -> dict[str, Any]:
    """A policy field's range, as the options of a number field."""
    rules = Policy.model_fields[name].metadata
    bounds = {bound: getattr(rule, bound) for rule in rules for bound in ("ge", "gt", "le") if hasattr(rule, bound)}
    least = bounds["ge"] if "ge" in bounds else round(bounds["gt"] + SCORE_STEP, 2)
    return {"min_value": least, "max_value": bounds["le"]}


class SettingsForm(forms.Form):
    review_everything = forms.BooleanField(
        label=_("Review everything"),
        help_text=_("Hold every write by an agent until a person approves it, not only the risky ones."),
        required=False,
    )
    open_housekeeping_cards = forms.IntegerField(
        label=_("Open housekeeping cards"),
        help_text=_("Of each kind. At this many, workers wait for reviewers to catch up."),
        **limits_of("open_housekeeping_cards"),
    )
    identity_tokens = forms.IntegerField(
        label=_("Identity budget, in tokens"),
        help_text=_("Each agent loads this much of its identity on every turn."),
        **limits_of("identity_tokens"),
    )
    unconfirmed_days = forms.IntegerField(
        label=_("Days without new evidence"),
        help_text=_("After this long, what a tool or a document said is offered for expiry."),
        **limits_of("unconfirmed_days"),
    )
    archive_days = forms.IntegerField(
        label=_("Days to keep conversations"),
        help_text=_("Older ones are offered for deletion, unless something important rests on them. Empty keeps all."),
        required=False,
        **limits_of("archive_days"),
    )
    trash_days = forms.IntegerField(
        label=_("Days in the trash"),
        help_text=_("What was deleted can be brought back for this long. Then its words are removed."),
        **limits_of("trash_days"),
    )
