"""A proposal as a reviewer sees it, and the answer that its forms send back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.http import QueryDict

from memoryhub.access import Actor
from memoryhub.actions.admission import Hold, gaps_in
from memoryhub.actions.proposals import handler_for
from memoryhub.actions.proposals.admit import requested_changes
from memoryhub.actions.proposals.merge import best_survivor
from memoryhub.drafts import Choice, parse
from memoryhub.language import Segment, diff
from memoryhub.models import Conversation, Decision, Memory, Proposal, ProposalItem, Signal, Version
from memoryhub.queries.grounds import Grounds, grounds_of, trace_openings
from memoryhub.queries.history import first_to_say, latest_signals
from memoryhub.queries.lessons import doubts_about
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.proposals import standing_decision
from memoryhub.vocabulary import ProposalKind, ProposalStatus, SignalKind
from memoryhub.web.changes import Changes, changes_between
from memoryhub.web.parsing import as_typed, is_untouched

CONTEXT_PREFIX = "context-"
SIGNALS_SHOWN = 10
TRACES_SHOWN = 3
TURNS_SHOWN = 12


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a card's form sent, less the boxes that were left as they were shown."""

    action: str = ""
    keep: str | None = None
    text: str | None = None
    contexts: dict[str, str] = field(default_factory=dict)
    applies_when: str | None = None
    basis: str | None = None
    expires_at: str | None = None
    spare: list[str] = field(default_factory=list)

    @property
    def typed(self) -> list[str]:
        boxes = (self.text, *self.contexts.values(), self.applies_when, self.basis, self.expires_at)
        return [words for words in boxes if words]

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
    """What only some kinds show is fetched when their template asks for it."""

    reader: Actor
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
        return changes_between(self.sides[0].version.content(), self.subject.content())

    @cached_property
    def subject(self) -> Memory:
        return _as_proposed(self.proposal, self.proposal.items.all()[0])

    @property
    def gaps(self) -> list[str]:
        return [] if self.proposal.rule == Hold.DELETE else gaps_in(self.subject)

    @cached_property
    def grounds(self) -> Grounds:
        return grounds_of(self.reader, self.subject)

    @cached_property
    def traces(self) -> list[Conversation]:
        return trace_openings(self.reader, self.subject, traces=TRACES_SHOWN, turns=TURNS_SHOWN)

    @cached_property
    def doubts(self) -> list[Signal]:
        """Newest first."""
        return doubts_about(self.sides[0].memory)[::-1][:SIGNALS_SHOWN]

    @cached_property
    def reflections(self) -> list[Signal]:
        return latest_signals(self.sides[0].memory, SignalKind.REFLECTED, limit=SIGNALS_SHOWN)


def card_for(reader: Actor, proposal: Proposal, answer: Answer | None = None) -> Card:
    """A refused answer is put back into the card's boxes."""
    handler, answer = handler_for(proposal), answer or Answer()
    load_disputes(proposal.memories)
    return Card(
        reader=reader,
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
        if text is not None and _is_meant(item, keep) and is_untouched(text, _as_proposed(proposal, item).text):
            text = None
        context = data.get(f"{CONTEXT_PREFIX}{item.memory_id}")
        if context is not None and not is_untouched(context, item.version.applies_when):
            contexts[str(item.memory_id)] = as_typed(context)
    return Answer(
        action=data.get("action", ""),
        keep=keep,
        text=text and as_typed(text),
        contexts=contexts,
        applies_when=_filled(data, "applies_when"),
        basis=_filled(data, "basis"),
        expires_at=_filled(data, "expires_at"),
        # An unticked box sends nothing, so the form also lists what it offered.
        spare=sorted({*data.getlist("offered")} - {*data.getlist("ticked")}),
    )


def _filled(data: QueryDict, name: str) -> str | None:
    words = data.get(name, "")
    return as_typed(words) if words.strip() else None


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
            wording=_as_proposed(proposal, item).text if rewording is None else rewording,
            context=answer.contexts.get(str(item.memory_id), item.version.applies_when),
            is_reworded=rewording is not None,
            is_spared=str(item.memory_id) in answer.spare,
        )
        sides.append(side)
    return sides


def _is_meant(item: ProposalItem, keep: str | None) -> bool:
    return keep in (None, str(item.memory_id))


def _as_proposed(proposal: Proposal, item: ProposalItem) -> Memory:
    """An unsaved copy of what the card saw, with any change that an agent asked for."""
    asked: dict[str, Any] = requested_changes(proposal) if proposal.kind == ProposalKind.ADMIT else {}
    return Memory(**(item.version.content() | asked))


def _marked(item: ProposalItem, items: list[ProposalItem]) -> list[Segment]:
    """Its own text, with the words that its first peer lacks marked as added."""
    peer = next((other for other in items if str(other.memory_id) in item.peers), item)
    return [segment for segment in diff(peer.version.text, item.version.text) if segment.op != "removed"]
