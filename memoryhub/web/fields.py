"""Form fields that several areas share."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.models import User
from memoryhub.web.parsing import as_typed, is_untouched

EARLIEST_YEAR = 2000


class TypedField(forms.CharField):
    """Keeps text as it was typed, spaces and all."""

    def __init__(self, *, rows: int, required: bool = False, **options: Any) -> None:
        super().__init__(strip=False, required=required, widget=forms.Textarea({"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return as_typed(super().to_python(value) or "")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return not is_untouched(data or "", initial or "")


class LinesField(TypedField):
    """A list, with one item to a line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(rows=2, **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).split("\n") if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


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


class UsernameField(auth_forms.UsernameField):
    def __init__(self, **options: Any) -> None:
        usual: dict[str, Any] = {"label": _("Username"), "widget": forms.TextInput({"autofocus": True})}
        super().__init__(max_length=limits.NAME, **usual | options)


class NewPasswordField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        help_text = _("At least 10 characters, and not a common one.")
        super().__init__(strip=False, widget=widget, help_text=help_text, **options)


class EmailField(forms.EmailField):
    def __init__(self, **options: Any) -> None:
        options.setdefault("label", _("Email"))
        widget = forms.EmailInput({"autocomplete": "email"})
        super().__init__(max_length=User._meta.get_field("email").max_length, widget=widget, **options)


def check_past(moment: datetime) -> None:
    if moment > timezone.now():
        raise ValidationError(_("That is in the future. Choose an earlier time."))
    if moment.year < EARLIEST_YEAR:
        raise ValidationError(_("The year must be %(year)d or later."), params={"year": EARLIEST_YEAR})
