from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.formats import date_format
from django.utils.timezone import localtime, make_naive
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.drafts import parse
from memoryhub.drafts.withdrawing import WithdrawalTarget
from memoryhub.models import Import, Token, Workspace
from memoryhub.web.fields import MomentField

SOURCES = ("agent", "token_id", "source_ref", "import_id")


class SourceForm(forms.Form):
    """The lists only suggest: history also names agents and imports that are gone."""

    agent = forms.CharField(label=_("Agent"), required=False, max_length=limits.LABEL, widget=forms.Select)
    token_id = forms.UUIDField(label=_("Token"), required=False, widget=forms.Select)
    source_ref = forms.CharField(
        label=_("Document"),
        required=False,
        strip=False,
        max_length=limits.REFERENCE,
        help_text=_("As a memory gives it under “Reference”."),
    )
    import_id = forms.UUIDField(label=_("Import"), required=False, widget=forms.Select)
    since = MomentField(label=_("From"))
    before = MomentField(label=_("Until"))
    keep_corroborated = forms.BooleanField(
        label=_("If another source also gave it"),
        required=False,
        widget=forms.Select(choices=[("", _("Withdraw it too")), ("True", _("Keep it"))]),
    )

    def __init__(self, data: Any, workspace: Workspace) -> None:
        super().__init__(data)
        tokens = workspace.tokens.select_related("agent", "membership__user").order_by("-id")
        runs = workspace.imports.filter(state__in=(Import.State.IMPORTED, Import.State.STOPPED))
        self._offer(
            "agent", ((name, name) for name in workspace.agents.order_by("name").values_list("name", flat=True))
        )
        self._offer("token_id", ((str(token.id), name_of_token(token)) for token in tokens))
        self._offer("import_id", ((str(run.id), name_of_import(run)) for run in runs))

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors and sum(bool(str(data[name] or "").strip()) for name in SOURCES) != 1:
            raise ValidationError(_("Choose one agent, token, document or import."))
        if data.get("since") and data.get("before") and data["since"] >= data["before"]:
            self.add_error("before", _("The period must begin before it ends."))
        return data

    def target(self) -> WithdrawalTarget:
        return parse(WithdrawalTarget, self.cleaned_data)

    def _offer(self, name: str, choices: Iterable[tuple[str, str]]) -> None:
        offered = {"": "—", **dict(choices)}
        if asked := self.data.get(name):
            offered.setdefault(asked, asked)
        self.fields[name].widget.choices = list(offered.items())


def query_for(target: Mapping[str, Any]) -> dict[str, Any]:
    """A stored target as the form would send it. Its time inputs take no zone."""
    moments = {name: datetime.fromisoformat(target[name]) for name in ("since", "before") if name in target}
    return {**target, **{name: make_naive(moment).isoformat(timespec="seconds") for name, moment in moments.items()}}


def name_of_token(token: Token) -> str:
    holder = token.agent.name if token.agent else token.membership and token.membership.user.username
    return f"{holder} · {token.prefix}…"


def name_of_import(run: Import) -> str:
    return " · ".join(filter(None, [run.name, date_format(localtime(run.created_at), "SHORT_DATETIME_FORMAT")]))
