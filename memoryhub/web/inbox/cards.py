"""A proposal as a reviewer sees it, and the answer that its forms send back."""

from dataclasses import dataclass, field
from typing import Any

from django.http import QueryDict

from memoryhub.actions.proposals import handler_for
from memoryhub.actions.proposals.admit import requested_changes
from memoryhub.actions.proposals.merge import best_survivor
from memoryhub.drafts import Choice, parse
from memoryhub.language import Segment, diff
from memoryhub.models import Decision, Memory, Proposal, ProposalItem, Version
from memoryhub.queries.history import first_to_say
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.proposals import standing_decision
from memoryhub.vocabulary import ProposalKind, ProposalStatus
from memoryhub.web.changes import Changes, changes_between
from memoryhub.web.parsing import as_typed, is_untouched

CONTEXT_PREFIX = "context-"


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a card's form sent, less the boxes that were left as they were shown."""

    action: str = ""
    keep: str | None = None
    text: str | None = None
    contexts: dict[str, str] = field(default_factory=dict)
    spare: list[str] = field(default_factory=list)

    @property
    def typed(self) -> list[str]:
        return [words for words in (self.text, *self.contexts.values()) if words]

    def as_choice(self) -> Choice:
        return parse(Choice, vars(self))


@dataclass(frozen=True, kw_only=True)
class Side:
    memory: Memory
    version: Version
    """As the proposal saw it."""
    author: str
    segments: list[Segment]
    wording: str
    """What its text box holds."""
    context: str
    is_reworded: bool
    is_spared: bool


@dataclass(frozen=True)
class Card:
    proposal: Proposal
    answer: Answer
    sides: list[Side]
    reason: str
    outcome: str
    actions: dict[str, str]
    decision: Decision | None

    @property
    def is_open(self) -> bool:
        return self.proposal.status == ProposalStatus.OPEN

    @property
    def templates(self) -> list[str]:
        """A kind needs a partial only if the generic one does not serve it."""
        return [f"inbox/kinds/{self.proposal.kind}.html", "inbox/kinds/generic.html"]

    @property
    def survivor(self) -> Memory:
        memories = self.proposal.memories
        return next((one for one in memories if str(one.id) == self.answer.keep), None) or best_survivor(memories)

    @property
    def requested(self) -> Changes:
        seen = self.sides[0].version.content()
        return changes_between(seen, seen | requested_changes(self.proposal))


def card_for(proposal: Proposal, answer: Answer | None = None) -> Card:
    """A refused answer is put back into the card's boxes."""
    handler, answer = handler_for(proposal), answer or Answer()
    load_disputes(proposal.memories)
    return Card(
        proposal=proposal,
        answer=answer,
        sides=_sides(proposal, answer),
        reason=handler.reason(proposal),
        outcome=handler.outcome(proposal),
        actions=handler.actions(proposal),
        decision=None if proposal.status == ProposalStatus.OPEN else standing_decision(proposal),
    )


def read_answer(proposal: Proposal, data: QueryDict) -> Answer:
    keep, text = data.get("keep") or None, data.get("text")
    contexts = {}
    for item in proposal.items.all():
        if text is not None and _is_meant(item, keep) and is_untouched(text, _wording(proposal, item)):
            text = None
        context = data.get(f"{CONTEXT_PREFIX}{item.memory_id}")
        if context is not None and not is_untouched(context, item.version.applies_when):
            contexts[str(item.memory_id)] = as_typed(context)
    return Answer(
        action=data.get("action", ""),
        keep=keep,
        text=text and as_typed(text),
        contexts=contexts,
        # An unticked box sends nothing, so the form also lists what it offered.
        spare=sorted({*data.getlist("offered")} - {*data.getlist("ticked")}),
    )


def _sides(proposal: Proposal, answer: Answer) -> list[Side]:
    items = list(proposal.items.all())
    origins = first_to_say([item.version for item in items])
    sides = []
    for item in items:
        rewording = answer.text if _is_meant(item, answer.keep) else None
        side = Side(
            memory=item.memory,
            version=item.version,
            author=origins.get(item.memory_id, item.version).actor_name,
            segments=_marked(item, items),
            wording=_wording(proposal, item) if rewording is None else rewording,
            context=answer.contexts.get(str(item.memory_id), item.version.applies_when),
            is_reworded=rewording is not None,
            is_spared=str(item.memory_id) in answer.spare,
        )
        sides.append(side)
    return sides


def _is_meant(item: ProposalItem, keep: str | None) -> bool:
    return keep in (None, str(item.memory_id))


def _wording(proposal: Proposal, item: ProposalItem) -> str:
    asked: dict[str, Any] = requested_changes(proposal) if proposal.kind == ProposalKind.ADMIT else {}
    return str(asked.get("text", item.version.text))


def _marked(item: ProposalItem, items: list[ProposalItem]) -> list[Segment]:
    """Its own text, with the words that its first peer lacks marked as added."""
    peer = next((other for other in items if str(other.memory_id) in item.peers), item)
    return [segment for segment in diff(peer.version.text, item.version.text) if segment.op != "removed"]
