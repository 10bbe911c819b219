"""What a workspace can choose about review and housekeeping."""

import math
from enum import StrEnum, auto
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, FailFast, Field, model_validator

from memoryhub.scoring import importance, trust
from memoryhub.vocabulary import ProposalKind, Tier
from memoryhub.vocabulary import gettext as _


class Sensitivity(StrEnum):
    OFF = auto()
    LOW = auto()
    NORMAL = auto()
    HIGH = auto()


LEAST_CONFIDENCE = {Sensitivity.OFF: math.inf, Sensitivity.LOW: 0.75, Sensitivity.NORMAL: 0.5, Sensitivity.HIGH: 0.3}
# A conflict that is less sure than this waits in the inbox, and agents are not told of it.
DISPUTED_FROM = 0.7
# The kinds that workers find. The others are asked for, so they always show.
TUNABLE_KINDS = (
    ProposalKind.CONFLICT,
    ProposalKind.MERGE,
    ProposalKind.EXPIRE,
    ProposalKind.PRUNE,
    ProposalKind.DEMOTE,
    ProposalKind.PROMOTE,
)
# What can be undone, and misleads nobody meanwhile. Of conflicts, only those that `review.newer_statements` settles.
AUTOPILOT_KINDS = (
    ProposalKind.MERGE,
    ProposalKind.EXPIRE,
    ProposalKind.PRUNE,
    ProposalKind.DEMOTE,
    ProposalKind.CONFLICT,
)
Bar = Annotated[float, Field(ge=LEAST_CONFIDENCE[Sensitivity.NORMAL], le=1)]


def _low_risk(bars: dict[ProposalKind, float]) -> dict[ProposalKind, float]:
    if not bars.keys() <= set(AUTOPILOT_KINDS):
        message = _("Only these kinds can apply themselves: %(choices)s")
        raise ValueError(message % {"choices": ", ".join(AUTOPILOT_KINDS)})
    if bars.get(ProposalKind.CONFLICT, 1) < DISPUTED_FROM:
        raise ValueError(_("A conflict must be at least %(least)s sure to apply itself") % {"least": DISPUTED_FROM})
    return bars


def _tunable(sensitivity: dict[ProposalKind, Sensitivity]) -> dict[ProposalKind, Sensitivity]:
    if not sensitivity.keys() <= set(TUNABLE_KINDS):
        raise ValueError(_("Only these kinds have a sensitivity: %(choices)s") % {"choices": ", ".join(TUNABLE_KINDS)})
    return {kind: level for kind, level in sensitivity.items() if level != Sensitivity.NORMAL}


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    review_everything: bool = False
    """Hold every write by an agent, not only the risky ones."""

    grace_days: int = Field(default=7, ge=0, le=3650)
    """How long a new memory is safe from housekeeping."""

    open_housekeeping_cards: int = Field(default=10, ge=0, le=1000)
    """Per kind. Workers wait for reviewers to catch up rather than bury the inbox."""

    prune_below_trust: float = Field(default=0.3, ge=0, le=trust.HIGH)
    """An unimportant, unused memory with less trust than this is noise."""

    spare_from_importance: float = Field(default=0.15, gt=importance.FLOOR[Tier.FACT], le=importance.HIGH)
    """Housekeeping leaves a memory this important alone, and its arc. One reflection is enough for the default."""

    unused_days: int = Field(default=30, ge=1, le=180)
    """A memory that was recalled, or helped, within this time is in use."""

    unconfirmed_days: int = Field(default=180, ge=1, le=36500)
    """After this long without new evidence, what a tool or a document said is offered for expiry."""

    memory_budget: int | None = Field(default=None, ge=1, le=10**9)
    """Above this many active memories, the unimportant ones are offered for pruning or demotion."""

    identity_tokens: int = Field(default=800, ge=50, le=100_000)
    """The size of each agent's identity."""

    archive_days: int | None = Field(default=None, ge=1, le=36500)
    """Older conversations are offered for deletion. By default they are kept."""

    trash_days: int = Field(default=30, ge=1, le=3650)
    """How long what was deleted can be brought back. Then its words are removed."""

    sensitivity: Annotated[dict[ProposalKind, Sensitivity], FailFast(), AfterValidator(_tunable)] = Field(
        default_factory=dict
    )
    """By proposal kind; `normal` where it is not given."""

    autopilot: Annotated[dict[ProposalKind, Bar], FailFast(), AfterValidator(_low_risk)] = Field(default_factory=dict)
    """By proposal kind, the confidence from which one applies itself. Off where it is not given.

    For `conflict`, a user's newer statement about themselves wins.
    """

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        # Naming each of a million unknown fields would take seconds.
        if len(data) > 2 * len(cls.model_fields):
            raise ValueError(_("Has too many unknown fields"))
        unset = {name: field for name, field in cls.model_fields.items() if name in data and data[name] is None}
        return data | {name: field.get_default(call_default_factory=True) for name, field in unset.items()}

    def sensitivity_of(self, kind: ProposalKind) -> Sensitivity:
        return self.sensitivity.get(kind, Sensitivity.NORMAL)

    def shows(self, kind: ProposalKind, confidence: float) -> bool:
        return confidence >= LEAST_CONFIDENCE[self.sensitivity_of(kind)]
