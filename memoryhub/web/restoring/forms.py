from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.queries.previews import Part


class PartForm(forms.Form):
    """What to restore. A field that is filled in for another kind is refused, lest more be restored than was meant."""

    kind = forms.ChoiceField(choices=[(kind, kind) for kind in ("everything", "workspace", "memory")])
    workspace = forms.CharField(
        label=_("Workspace"),
        required=False,
        max_length=limits.NAME,
        widget=forms.TextInput({"list": "workspaces", "autocomplete": "off"}),
    )
    memory = forms.UUIDField(
        label=_("Memory id"),
        required=False,
        error_messages={"invalid": _("That is not an id. A memory's id is the last part of its page's address.")},
    )

    def clean(self) -> None:
        kind = self.cleaned_data.get("kind")
        for name in ("workspace", "memory"):
            if name == kind and not self.cleaned_data.get(name) and name not in self.errors:
                self.add_error(name, _("Say which one to restore."))
            elif name != kind and self.cleaned_data.get(name):
                self.add_error(name, _("Choose this option too, or empty the field."))

    def part(self) -> Part:
        return Part(workspace=self.cleaned_data["workspace"], memory_id=self.cleaned_data["memory"])


class FileForm(PartForm):
    """Offers names, and never takes a path."""

    file = forms.ChoiceField(
        label=_("File"), error_messages={"invalid_choice": _("That file is not in the backup folder.")}
    )

    def __init__(self, data: Any, *, names: Sequence[str]) -> None:
        super().__init__(data)
        field = self.fields["file"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [(name, name) for name in names]
