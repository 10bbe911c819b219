from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.drafts import ContextQuery, RecallQuery, parse
from memoryhub.errors import Invalid
from memoryhub.models import labels
from memoryhub.web.fields import LineField, MomentField, check_past
from memoryhub.web.problems import sentence_of


class RecallForm(forms.Form):
    """Its fields are named as the API names them, and what is left blank takes the API's default."""

    query = LineField(
        label=_("Query"),
        max_length=limits.QUERY_TEXT,
        widget=forms.SearchInput({"placeholder": _("What would an agent ask?")}),
    )
    user_id = LineField(label=_("User"), max_length=limits.LABEL, strip=False)
    agent_id = LineField(label=_("Agent"), max_length=limits.LABEL, strip=False)
    run_id = LineField(label=_("Run"), max_length=limits.LABEL, strip=False)
    as_of = MomentField(label=_("As of"), validators=[check_past])
    max_tokens = forms.IntegerField(label=_("Max tokens"), min_value=1, max_value=limits.CONTEXT_TOKENS)
    tiers = forms.MultipleChoiceField(label=_("Tiers"), choices=labels.tiers, widget=forms.CheckboxSelectMultiple)
    include_demoted = forms.BooleanField(label=_("Include demoted"), required=False)

    context_query: ContextQuery
    recall_query: RecallQuery | None
    """None without words to look for. `/context` still answers then, with the identity."""

    def __init__(self, data: QueryDict) -> None:
        filled, defaults = data.copy(), ContextQuery()
        filled.setlistdefault("tiers", list(defaults.tiers))
        filled["max_tokens"] = data.get("max_tokens") or str(defaults.max_tokens)
        super().__init__(filled)

    def clean(self) -> dict[str, Any]:
        asked = {name: value for name, value in self.cleaned_data.items() if name in RecallQuery.model_fields}
        try:
            self.context_query = parse(ContextQuery, self.cleaned_data)
            self.recall_query = parse(RecallQuery, asked) if asked.get("query") else None
        except Invalid as refusal:
            self.add_error("query", sentence_of(refusal))
        return self.cleaned_data
