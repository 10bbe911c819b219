"""Drafts that deal with secrets themselves, since nobody can overrule the scanner for them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import ConfigDict, PrivateAttr, model_validator

from memoryhub import limits
from memoryhub.schemas.base import Draft
from memoryhub.screening.findings import Secret
from memoryhub.screening.secrets import masked, secrets_across, secrets_in, secrets_within
from memoryhub.vocabulary import gettext as _


class Screened(Draft):
    KEYS_ONLY: ClassVar[bool] = False
    """Set for the lines of an export, which must open whole however much stricter screening has become since."""

    def _refuse_secrets(self, fields: Iterable[tuple[str, Any]]) -> None:
        for name, value in fields:
            if found := value and next(secrets_within(value, keys_only=self.KEYS_ONLY), None):
                message = _("%(field)s: Must not hold a secret (%(secret)s)")
                raise ValueError(message % {"field": name, "secret": found[0]})


class WithoutSecrets(Screened):
    @model_validator(mode="after")
    def _holds_no_secret(self) -> Self:
        self._refuse_secrets(self)
        return self


class Transcript(Screened):
    """A conversation, whose secrets are masked as it is read. One in a label is refused: a mask would join scopes."""

    model_config = ConfigDict(frozen=False)

    MASKED: ClassVar[tuple[str, ...]] = ("ref", "title", "turns")

    _secrets_masked: int = PrivateAttr(default=0)

    if TYPE_CHECKING:
        ref: str
        title: str
        turns: list[Any]

    @property
    def secrets_masked(self) -> int:
        return self._secrets_masked

    @model_validator(mode="after")
    def _mask_secrets(self) -> Self:
        self._refuse_secrets((name, value) for name, value in self if name not in self.MASKED)
        self.ref, self.title = self._masked(self.ref, limits.REFERENCE), self._masked(self.title, limits.REFERENCE)
        found = secrets_across([turn.text for turn in self.turns], keys_only=self.KEYS_ONLY)
        self.turns = list(map(self._masked_turn, self.turns, found))
        return self

    def _masked_turn(self, turn: Any, in_text: list[Secret]) -> Any:
        values = {
            "text": self._masked(turn.text, limits.TURN_TEXT, in_text),
            "speaker": self._masked(turn.speaker, limits.LABEL),
            "ref": self._masked(turn.ref, limits.REFERENCE),
        }
        is_unchanged = all(value == getattr(turn, name) for name, value in values.items())
        return turn if is_unchanged else turn.model_copy(update=values)

    def _masked(self, text: str, limit: int, secrets: list[Secret] | None = None) -> str:
        if not (secrets := secrets_in(text, keys_only=self.KEYS_ONLY) if secrets is None else secrets):
            return text
        self._secrets_masked += len(secrets)
        return masked(text, secrets, limit=limit)
