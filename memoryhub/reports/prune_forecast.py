"""What a prune policy would offer, and what trust alone would have cost."""

from dataclasses import dataclass

import numpy as np

from memoryhub.core import access
from memoryhub.core.access import Actor
from memoryhub.memories.listing import load_disputes
from memoryhub.models import Memory
from memoryhub.reports.score_table import Mask, ScoreTable
from memoryhub.schemas.policy import Policy
from memoryhub.scoring import trust

EXAMPLES = 10


@dataclass(frozen=True)
class Sample:
    """A count, and the first few of what was counted."""

    count: int
    examples: list[Memory]

    @property
    def unshown(self) -> int:
        return self.count - len(self.examples)


@dataclass(frozen=True)
class Forecast:
    policy: Policy
    active: int
    noise: Sample
    in_grace: int
    """Of the noise."""
    idle_doubtful: int
    idle_trusted: int
    """These two are what a budget can draw on."""
    important: Sample
    """What pruning by trust alone would take."""
    fellows: Sample
    """What it would take from the arcs of important memories."""

    @property
    def excess(self) -> int:
        """What the budget has no room for, once the noise that is past its grace period has gone."""
        budget = self.policy.memory_budget
        return 0 if budget is None else max(self.active - (self.noise.count - self.in_grace) - budget, 0)

    @property
    def pruned_for_budget(self) -> int:
        return min(self.excess, self.idle_doubtful)

    @property
    def demoted_for_budget(self) -> int:
        return min(self.excess - self.pruned_for_budget, self.idle_trusted)

    @property
    def left_over_budget(self) -> int:
        return self.excess - self.pruned_for_budget - self.demoted_for_budget


def forecast_of(actor: Actor, policy: Policy, table: ScoreTable) -> Forecast:
    """`review.survey.Survey`'s rules, for all memories at once. A test keeps the two alike."""
    important = table.importance >= policy.spare_from_importance
    spared = important | (table.importance_around >= policy.spare_from_importance)
    may_go = ~(spared | table.is_disputed | table.is_never_noise)
    doubtful, unused = table.trust < policy.prune_below_trust, table.days_unused > policy.unused_days
    past_grace, trusted = table.days_old >= policy.grace_days, table.trust >= trust.HIGH
    noisy = may_go & ~table.is_confirmed & (table.claims_nothing | (doubtful & unused))
    idle = may_go & ~noisy & unused & past_grace
    # An arc that a person made is offered whole or not at all.
    in_arc = table.arcs > 0
    noise = noisy & ~np.isin(table.arcs, table.arcs[in_arc & ~noisy])
    samples = _samples(actor, table, noise, important & doubtful, spared & ~important & doubtful)
    return Forecast(
        policy,
        active=len(table),
        noise=samples[0],
        in_grace=_count(noise & ~past_grace),
        idle_doubtful=_count(idle & ~trusted & ~table.is_confirmed),
        idle_trusted=_count(idle & trusted),
        important=samples[1],
        fellows=samples[2],
    )


def _samples(actor: Actor, table: ScoreTable, *masks: Mask) -> list[Sample]:
    """The examples are as they stand now, less any that has gone since the table was counted."""
    firsts = [table.first_ids(mask, EXAMPLES) for mask in masks]
    loaded = access.visible_memories(actor).active().in_bulk([key for ids in firsts for key in ids])
    load_disputes(loaded.values())
    return [
        Sample(_count(mask), [loaded[key] for key in ids if key in loaded])
        for mask, ids in zip(masks, firsts, strict=True)
    ]


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
