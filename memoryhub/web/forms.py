"""Forms draw the fields and read what was typed. The rules about a memory live in `drafts`."""

from typing import Any

from django import forms
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.models import User, labels
from memoryhub.vocabulary import Source, Tier
from memoryhub.web.parsing import as_typed, is_untouched


class TypedField(forms.CharField):
    """Keeps text as it was typed, spaces and all."""

    def __init__(self, *, rows: int, required: bool = False, **options: Any) -> None:
        super().__init__(strip=False, required=required, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return as_typed(super().to_python(value) or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return not is_untouched(data or "", initial or "")


class LineField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def has_changed(self, initial: Any, data: Any) -> bool:
        # A one-line input drops the line breaks of the value that it is given.
        return bool((data or "") != as_typed(self.prepare_value(initial) or "").replace("\n", ""))


class TagsField(LineField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [tag.strip() for tag in super().clean(value).replace("，", ",").split(",") if tag.strip()]


class MomentField(forms.DateTimeField):
    """Shows whole seconds. Django then ignores the microseconds when it looks for a change."""

    def __init__(self, **options: Any) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local", "step": 1}, format="%Y-%m-%dT%H:%M:%S")
        super().__init__(required=False, widget=widget, **options)


def memory_tiers() -> labels.Labels:
    return {tier: label for tier, label in labels.tiers().items() if tier != Tier.ARCHIVE}


class ExpiryForm(forms.Form):
    expires_at = MomentField(label=_("Expires (UTC)"), help_text=_("Empty means never."))


class ContentForm(forms.Form):
    text = TypedField(label=_("Text"), rows=4, required=True, max_length=limits.MEMORY_TEXT)
    applies_when = TypedField(
        label=_("Applies when"), rows=1, max_length=limits.NOTE_TEXT, help_text=_("Empty means always.")
    )
    kind = forms.ChoiceField(label=_("Kind"), choices=labels.kinds)
    tier = forms.ChoiceField(label=_("Tier"), choices=memory_tiers)
    source = forms.ChoiceField(label=_("Source"), choices=labels.sources, initial=Source.STATED)
    source_ref = LineField(label=_("Reference"), max_length=limits.REFERENCE, help_text=_("A link, file or ticket."))
    basis = TypedField(label=_("Basis"), rows=1, max_length=limits.NOTE_TEXT, help_text=_("What it rests on."))
    tags = TagsField(label=_("Tags"), help_text=_("Separated by commas."))


class NewMemoryForm(ExpiryForm, ContentForm):
    user_id = LineField(label=_("User"), max_length=limits.LABEL, help_text=_("Recalled only for this user."))
    agent_id = LineField(label=_("Agent"), max_length=limits.LABEL, help_text=_("Empty means every agent."))


class CorrectionForm(ContentForm):
    note = LineField(label=_("Reason for the change"), max_length=limits.NOTE_TEXT)


class WorkspaceForm(forms.Form):
    name = forms.CharField(label=_("Workspace name"), max_length=limits.NAME)


class OwnerForm(forms.Form):
    username = UsernameField(label=_("Username"), max_length=limits.NAME, widget=forms.TextInput({"autofocus": True}))
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("At least 10 characters, and not a common one."),
    )

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, User(username=self.cleaned_data.get("username", "")))
        return password
