from typing import Any, cast

from django import forms
from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memoryhub.web.fields import EmailField
from memoryhub.web.locales import zone_names


class EmailForm(forms.Form):
    email = EmailField(required=False, help_text=_("For the digest, and for a link if you forget your password."))


class PreferencesForm(forms.Form):
    language = forms.ChoiceField(
        label=_("Language"), required=False, choices=[("", _("Follow the browser")), *settings.LANGUAGES]
    )
    time_zone = forms.ChoiceField(label=_("Time zone"), required=False)
    uses_shortcuts = forms.BooleanField(
        label=_("Keyboard shortcuts"), required=False, help_text=_("Single keys move through the inbox and decide.")
    )
    wants_digest = forms.BooleanField(
        label=_("Email digest"), required=False, help_text=_("Tells you what is waiting. It holds no memory text.")
    )

    def __init__(self, data: Any, *, initial: dict[str, Any], browsers_zone: str) -> None:
        super().__init__(data, initial=initial)
        following = gettext("Follow the browser (%(zone)s)") % {"zone": browsers_zone}
        zones = [("", following), *((name, name.replace("_", " ")) for name in sorted(zone_names()))]
        cast(forms.ChoiceField, self.fields["time_zone"]).choices = zones
