"""The forms that write a memory. The rules about one live in `schemas`."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.models import labels
from memoryhub.models.memories import Content
from memoryhub.reports.adoption import Concepts
from memoryhub.vocabulary import Kind, Source, Stage, Tier
from memoryhub.web.forms import LineField, LinesField, MomentField, TagsField, TypedField

# A memory keeps these together, in the field that is named after its kind.
DETAILS: dict[str, tuple[str, ...]] = {
    Kind.LESSON: ("went_wrong", "stage", "cases"),
    Kind.QUESTION: ("raw_value", "readings", "settled_by"),
}


def memory_tiers() -> labels.Labels:
    return {tier: label for tier, label in labels.tiers().items() if tier != Tier.ARCHIVE}


def flattened(content: Content) -> dict[str, Any]:
    """As a form's initial values."""
    return content.content() | dict(content.lesson) | dict(content.question)


def nested(values: Mapping[str, Any], onto: Content | None = None) -> dict[str, Any]:
    """A form's values as a draft takes them. Details that the form does not give stay as they are in `onto`."""
    stored = onto.content() if onto else {}
    kind = values.get("kind") or stored["kind"]
    apart = {"for_every_agent", *(name for names in DETAILS.values() for name in names)}
    plain = {name: value for name, value in values.items() if name not in apart}
    details = {name: values[name] for name in DETAILS.get(kind, ()) if name in values}
    return plain | {kind: stored.get(kind, {}) | details} if details else plain


def folded_fields(concepts: Concepts) -> set[str]:
    """The rarer fields, and those of the concepts that the workspace has not used."""
    folded = {"source_ref", "tags", "expires_at"}
    if not (concepts.lessons or concepts.questions):
        folded |= {"kind", "applies_when", "basis", *DETAILS[Kind.LESSON], *DETAILS[Kind.QUESTION]}
    if not concepts.identities:
        folded |= {"tier", "for_every_agent"}
    if not (concepts.identities or concepts.agent_labels):
        folded.add("agent_id")
    return folded


def _is_shared_identity(values: Mapping[str, Any]) -> bool:
    return values.get("tier") == Tier.IDENTITY and not values.get("agent_id")


class ExpiryForm(forms.Form):
    expires_at = MomentField(label=_("Expires"), help_text=_("Empty means never."))


class ContentForm(forms.Form):
    text = TypedField(label=_("Text"), rows=4, required=True, max_length=limits.MEMORY_TEXT)
    applies_when = TypedField(
        label=_("Applies when"), rows=1, max_length=limits.NOTE_TEXT, help_text=_("Empty means always.")
    )
    basis = TypedField(label=_("Basis"), rows=1, max_length=limits.NOTE_TEXT, help_text=_("What it rests on."))
    kind = forms.ChoiceField(label=_("Kind"), choices=labels.kinds)
    tier = forms.ChoiceField(label=_("Tier"), choices=memory_tiers)
    source = forms.ChoiceField(label=_("Source"), choices=labels.sources, initial=Source.STATED)

    went_wrong = TypedField(
        label=_("What went wrong"),
        rows=2,
        max_length=limits.NOTE_TEXT,
        help_text=_("A lesson is held for review until it also says when it applies, and gives its basis."),
    )
    stage = forms.ChoiceField(
        label=_("Stage"),
        choices=labels.stages,
        initial=Stage.REFLECTION,
        help_text=_("An experience needs two cases or more."),
    )
    cases = LinesField(label=_("Cases"), help_text=_("Tickets or files that it was drawn from, one to a line."))

    raw_value = TypedField(
        label=_("Raw value"), rows=2, max_length=limits.NOTE_TEXT, help_text=_("Exactly as it was found.")
    )
    readings = LinesField(label=_("Readings"), help_text=_("What it could mean, one to a line."))
    settled_by = TypedField(label=_("What would settle it"), rows=2, max_length=limits.NOTE_TEXT)

    source_ref = LineField(label=_("Reference"), max_length=limits.REFERENCE, help_text=_("A link, file or ticket."))
    tags = TagsField(label=_("Tags"), help_text=_("Separated by commas."))

    agent_id = LineField(label=_("Agent"), max_length=limits.LABEL, help_text=_("Empty means every agent."))
    for_every_agent = forms.BooleanField(label=_("It belongs in every agent's identity"), required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.initial.setdefault("for_every_agent", _is_shared_identity(self.initial))

    def clean(self) -> None:
        if _is_shared_identity(self.cleaned_data) and not self.cleaned_data.get("for_every_agent"):
            message = _("Whose identity is it? Name the agent, or tick the box for every agent.")
            self.add_error("for_every_agent", message)


class NewMemoryForm(ExpiryForm, ContentForm):
    user_id = LineField(label=_("User"), max_length=limits.LABEL, help_text=_("Recalled only for this user."))


class TurnMemoryForm(NewMemoryForm):
    """What was said in private stays private: the scope is the conversation's."""

    user_id = LineField(label=_("User"), disabled=True, strip=False, help_text=_("As in the conversation."))
    agent_id = LineField(label=_("Agent"), disabled=True, strip=False, help_text=_("As in the conversation."))


class CorrectionForm(ContentForm):
    note = LineField(label=_("Reason for the change"), max_length=limits.NOTE_TEXT)
