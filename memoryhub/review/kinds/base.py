"""What the kinds of proposal have in common."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from enum import Enum, auto
from typing import ClassVar

from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.core.paging import in_chunks
from memoryhub.errors import Invalid
from memoryhub.memories.writing import Write
from memoryhub.models import Memory, Proposal, ProposalItem, Workspace
from memoryhub.models.memories import MemoryQuerySet
from memoryhub.proposals import (
    APPROVE,
    KINDS,
    REJECT,
    Finding,
    KindRules,
    kinds_with,
)
from memoryhub.review.survey import Survey
from memoryhub.schemas import Choice
from memoryhub.vocabulary import JobKind, Method, ProposalStatus

MOST_PER_PROPOSAL = 25
# Confidences that show at a low, a normal and a high sensitivity.
SURE, UNSURE, NEAR_MISS = 0.9, 0.6, 0.4
RESPITE = timedelta(days=30)


class Effect(Enum):
    """What an action does to the memories that a proposal shows. Keys go by this, since `approve` may keep or drop."""

    KEEPS = auto()
    DROPS = auto()
    LEAVES_AS_IT_IS = auto()
    """With the next, for a choice between two states of one memory."""
    REVISES = auto()
    DENIES_CONFLICT = auto()


class Handler(KindRules, ABC):
    """What one kind of proposal says, offers and does."""

    @abstractmethod
    def actions(self, proposal: Proposal) -> dict[str, str]:
        """Each action with its label. This one list both draws the buttons and authorises them."""

    def effects(self, proposal: Proposal) -> dict[str, Effect]:
        """Of the main actions. The others are rare, or need a side or some words."""
        return {REJECT: Effect.KEEPS, APPROVE: Effect.DROPS}

    @abstractmethod
    def reason(self, proposal: Proposal) -> str:
        """Why it was raised, in words that a reviewer can check."""

    @abstractmethod
    def outcome(self, proposal: Proposal) -> str:
        """What agreeing to it will change."""

    def caution(self, proposal: Proposal) -> str:
        """What a reviewer could miss, and must know before deciding."""
        return ""

    def results(self, proposal: Proposal) -> dict[str, str]:
        """What each action will change."""
        rejected = _("Nothing changes, and this is not proposed again.")
        return dict.fromkeys(self.actions(proposal), self.outcome(proposal)) | {REJECT: rejected}

    @abstractmethod
    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        """Carries out any action but `reject`."""

    def reject(self, write: Write, proposal: Proposal) -> None:
        """For most kinds, rejecting changes no memory."""


class Housekeeper(Handler):
    """A kind that is found by looking over a whole workspace."""

    found_by = JobKind.HOUSEKEEPING
    unsure_rules: ClassVar[tuple[str, ...]] = ()
    """Those that a low sensitivity leaves out."""

    def confidence(self, rule: str) -> float:
        return UNSURE if rule in self.unsure_rules else SURE

    @abstractmethod
    def find(self, survey: Survey) -> Iterator[Finding]:
        """Runs without the workspace's lock, and changes nothing."""

    def eligible(self, workspace: Workspace) -> MemoryQuerySet:
        """The active memories that are on no worker's open proposal, and on no settled one of this kind."""
        found = [kind for kind, rules in KINDS.items() if rules.found_by]
        busy = ProposalItem.objects.filter(proposal__kind__in=found, proposal__status=ProposalStatus.OPEN)
        # What a reviewer has just kept from one kind of clean-up is not offered under another.
        kept = ProposalItem.objects.unchanged().filter(
            proposal__kind__in=kinds_with(is_clean_up=True),
            proposal__status=ProposalStatus.REJECTED,
            proposal__closed_at__gt=timezone.now() - RESPITE,
        )
        return Memory.objects.active().filter(
            ~Exists(busy.filter(memory=OuterRef("pk"))),
            ~Exists(kept.filter(memory=OuterRef("pk"))),
            ~Exists(self.settled_items().filter(memory=OuterRef("pk"))),
            workspace=workspace,
        )

    def is_current(self, workspace: Workspace, finding: Finding) -> bool:
        """Asked under the lock: whether nothing has overtaken the finding since it was made."""
        seen = {memory.id: memory.version for memory in finding.memories}
        return dict(self.eligible(workspace).filter(pk__in=seen).values_list("id", "version")) == seen

    def grouped(self, survey: Survey, flagged: Iterable[tuple[str, Memory]]) -> Iterator[Finding]:
        """Proposals of one rule and one user. An arc that a person made is offered whole or not at all."""
        groups: defaultdict[tuple[str, str, str], list[Memory]] = defaultdict(list)
        for rule, memory in flagged:
            key = (rule, memory.user_id, memory.arc)
            groups[key].append(memory)
            if len(groups[key]) == (survey.arc_sizes.get(memory.arc) if memory.arc else MOST_PER_PROPOSAL):
                yield Finding(self.kind, rule, groups.pop(key), self.confidence(rule))
        for (rule, _user_id, arc), memories in groups.items():
            if not arc:
                yield Finding(self.kind, rule, memories, self.confidence(rule))


def proposers_reason(proposal: Proposal) -> str:
    """An erasure takes the name and the words away."""
    said = {"name": proposal.details.get("by", "…"), "reason": proposal.details.get("reason", "…")}
    if proposal.rule == Method.REPLACES:
        return _("%(name)s says that the newer memory replaces the older.") % said
    return _("%(name)s says: “%(reason)s”") % said


def not_spared(proposal: Proposal, choice: Choice) -> list[Memory]:
    memories = [memory for memory in proposal.memories if memory.id not in choice.spare]
    if not memories:
        raise Invalid(_("Every memory is spared. Keep them all instead."))
    return memories


def each(memories: MemoryQuerySet) -> Iterator[Memory]:
    for chunk in in_chunks(memories):
        yield from chunk


def survey_for(proposal: Proposal) -> Survey:
    return Survey(proposal.workspace, among=proposal.memories)
