from typing import Annotated

from django.utils.translation import gettext as _
from pydantic import AfterValidator, BeforeValidator, Field

from memoryhub.files.formats import FORMATS, DateOrder, Options
from memoryhub.schemas.secrets import WithoutSecrets
from memoryhub.schemas.values import Label


def _known_format(name: str) -> str:
    if name and name not in FORMATS:
        raise ValueError(_("Must be one of: %(choices)s") % {"choices": ", ".join(FORMATS)})
    return name


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise ValueError(_("Must be the name of a text encoding, such as utf-8, gb18030 or big5")) from None
    return name


class ImportOptions(WithoutSecrets):
    """What is left empty is found from the file."""

    format: Annotated[Label, AfterValidator(_known_format)] = ""
    encoding: Annotated[Label, AfterValidator(_known_encoding)] = ""
    date_order: Annotated[DateOrder | None, BeforeValidator(lambda order: order or None)] = None
    user_id: Label = Field(default="", description="For the records that have none.")
    agent_id: Label = Field(default="", description="For the records that have none.")

    def for_readers(self) -> Options:
        return Options(format=self.format, encoding=self.encoding, date_order=self.date_order)
