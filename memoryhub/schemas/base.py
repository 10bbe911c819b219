from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ModelWrapValidatorHandler, ValidationError, model_validator

from memoryhub import limits
from memoryhub.errors import Invalid
from memoryhub.schemas.faults import fault_of
from memoryhub.screening.secrets import masked
from memoryhub.vocabulary import gettext as _

MOST_ERRORS_SHOWN = 5
# Naming each of a million unknown fields would take seconds.
MOST_UNKNOWN_FIELDS = 50

Model = TypeVar("Model", bound=BaseModel)


class Draft(BaseModel):
    # A misspelt `user_id` that was ignored would publish a private memory.
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, data: Any) -> Any:
        """Clients often send null for what they have not set. The field still counts as given."""
        if not isinstance(data, dict):
            return data
        fields = cls.model_fields
        if len(data) > len(fields) + MOST_UNKNOWN_FIELDS and cls.model_config["extra"] == "forbid":
            raise ValueError(_("Has more than %(most)s unknown fields") % {"most": MOST_UNKNOWN_FIELDS})
        return {
            name: fields[name].get_default(call_default_factory=True)
            if value is None and name in fields and not fields[name].is_required()
            else value
            for name, value in data.items()
        }


class Owned(Draft):
    """What is written for a user. An id that came out empty by mistake must not make it everyone's."""

    @model_validator(mode="wrap")
    @classmethod
    def _user_is_not_blank(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(data, dict) and isinstance(user_id := data.get("user_id"), str) and not user_id.strip():
            raise ValueError(_("user_id: Must not be empty. Leave it out to share this with every user"))
        return validate(data)


def parse(model: type[Model], data: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Invalid(describe_errors(error.errors())) from None


def describe_errors(errors: Sequence[Mapping[str, Any]]) -> str:
    """Names each field and its fault, and never repeats the value."""
    faults = []
    for error in errors[:MOST_ERRORS_SHOWN]:
        place = ".".join(masked(str(step)[: limits.REFERENCE])[:40] for step in error["loc"])
        fault = fault_of(error)
        faults.append(f"{place}: {fault}" if place else fault)
    return _("%(faults)s.") % {"faults": "; ".join(faults).replace("\0", "?").encode(errors="replace").decode()}
