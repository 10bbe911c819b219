from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memoryhub import limits
from memoryhub.actions.importing.uploads import Upload
from memoryhub.drafts import parse
from memoryhub.drafts.importing import ImportOptions
from memoryhub.formats.importing import FORMATS, DateOrder

DETECT = ("", _("Detect it"))
ENCODINGS = ("UTF-8", "UTF-16", "GB18030", "Big5", "Windows-1252")


def _formats() -> list[tuple[str, Any]]:
    return [DETECT, *((name, gettext(one.label)) for name, one in FORMATS.items())]


class OptionsForm(forms.Form):
    format = forms.ChoiceField(label=_("Format"), required=False, choices=_formats)
    encoding = forms.ChoiceField(
        label=_("Encoding"), required=False, choices=[DETECT, *((name.lower(), name) for name in ENCODINGS)]
    )
    date_order = forms.ChoiceField(
        label=_("03/04/05 is"),
        required=False,
        choices=[
            DETECT,
            (DateOrder.DMY, _("Day, month, year")),
            (DateOrder.MDY, _("Month, day, year")),
            (DateOrder.YMD, _("Year, month, day")),
        ],
    )
    user_id = forms.CharField(label=_("User, for records that name none"), required=False, max_length=limits.LABEL)
    agent_id = forms.CharField(label=_("Agent, for records that name none"), required=False, max_length=limits.LABEL)

    def options(self) -> ImportOptions:
        return parse(ImportOptions, self.cleaned_data)


def uploads_in(files: "MultiValueDict[str, UploadedFile]", paths: str) -> list[Upload]:
    """Django drops the folders from a file's name, so the page's script sends them beside it, one path to a line."""
    in_folder, lines = files.getlist("folder"), paths.split("\r\n" if "\r\n" in paths else "\n")
    names = lines if paths and len(lines) == len(in_folder) else [file.name or "" for file in in_folder]
    return [*((file.name or "", file) for file in files.getlist("files")), *zip(names, in_folder, strict=True)]
