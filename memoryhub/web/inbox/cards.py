"""A proposal as a reviewer sees it."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext_lazy as _

from memoryhub.access import Actor
from memoryhub.actions.admission import Hold, gaps_in
from memoryhub.actions.proposals import handler_for
from memoryhub.actions.proposals.base import APPROVE, REJECT
from memoryhub.actions.proposals.challenge import NARROW
from memoryhub.actions.proposals.conflict import KEEP, KEEP_BOTH
from memoryhub.actions.proposals.expire import RENEW
from memoryhub.actions.proposals.merge import best_survivor
from memoryhub.actions.proposals.question import ANSWER
from memoryhub.language import Segment, diff
from memoryhub.language.invisibles import without_invisibles
from memoryhub.models import Comment, Conversation, Decision, Memory, Proposal, ProposalItem, Signal, Turn, Version
from memoryhub.queries.grounds import Grounds, grounds_of, trace_openings
from memoryhub.queries.history import first_to_say, latest_signals
from memoryhub.queries.lessons import doubts_about
from memoryhub.queries.memories import load_disputes
from memoryhub.queries.proposals import standing_decision
from memoryhub.queries.sources import source_turn, telling_words
from memoryhub.queries.triage import list_comments
from memoryhub.screening.suspicion import suspicions_in
from memoryhub.vocabulary import ProposalStatus, SignalKind
from memoryhub.web.changes import FIELD_NAMES, Changes, changes_between
from memoryhub.web.excerpts import excerpt
from memoryhub.web.inbox.answers import Answer, as_proposed

COMMENTS_SHOWN = 100
SIGNALS_SHOWN = 10
# Each takes a search. The other sides of a large card link to their conversations.
SOURCE_TURNS_SHOWN = 5
TRACES_SHOWN = 3
TURNS_SHOWN = 12

ACTION_KEYS = {APPROVE: "A", ANSWER: "A", REJECT: "R", KEEP_BOTH: "B", NARROW: "N", RENEW: "N"}
EDIT_KEYS = {1: "E", 2: "Shift+E"}


@dataclass(frozen=True, kw_only=True)
class Option:
    """A button, and what pressing it will change."""

    action: str
    label: str
    result: str
    key: str


@dataclass(frozen=True, kw_only=True)
class Side:
    number: int
    memory: Memory
    version: Version
    """As the proposal saw it."""
    author: str
    segments: list[Segment]
    peers: list[int]
    """The numbers of the sides that it repeats or contradicts."""
    wording: str
    """What its text box holds. A box cannot show invisible characters, and nobody should vouch for them unseen."""
    context: str
    is_reworded: bool
    is_spared: bool

    @property
    def edit_key(self) -> str:
        return EDIT_KEYS.get(self.number, "")

    @cached_property
    def turn(self) -> Turn | None:
        return source_turn(self.version) if self.number <= SOURCE_TURNS_SHOWN and self.version.text else None

    @property
    def said(self) -> str:
        return excerpt(self.turn.text, " ".join(telling_words(self.version.text))) if self.turn else ""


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
    def can_decide(self) -> bool:
        return self.is_open and self.reader.can_review

    @property
    def templates(self) -> list[str]:
        """A kind needs a partial only if the generic one does not serve it."""
        return [f"inbox/kinds/{self.proposal.kind}.html", "inbox/kinds/generic.html"]

    @property
    def options(self) -> list[Option]:
        """Less keeping one, which has a button on each side."""
        results = handler_for(self.proposal).results(self.proposal)
        return [
            Option(action=action, label=label, result=results[action], key=ACTION_KEYS.get(action, ""))
            for action, label in self.actions.items()
            if action != KEEP
        ]

    @cached_property
    def survivor(self) -> Memory:
        memories = self.proposal.memories
        return next((one for one in memories if str(one.id) == self.answer.keep), None) or best_survivor(memories)

    @property
    def requested(self) -> Changes:
        return changes_between(self.sides[0].version.content(), self.subject.content())

    @cached_property
    def subject(self) -> Memory:
        return as_proposed(self.proposal, self.proposal.items.all()[0])

    @cached_property
    def suspect_passages(self) -> list[tuple[str, str]]:
        """Each with its field's name. The text is left out, as every card shows it."""
        items = self.proposal.items.all() if self.proposal.is_suspect else ()
        found = (one for item in items for one in suspicions_in(as_proposed(self.proposal, item).content()))
        names = FIELD_NAMES | {"lesson": _("Lesson"), "question": _("Question"), "user_id": _("User")}
        return list(dict.fromkeys((str(names[one.field]), one.passage) for one in found if one.field != "text"))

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

    @cached_property
    def comments(self) -> list[Comment]:
        """Oldest first."""
        return list_comments(self.reader, self.proposal, cursor=None, limit=COMMENTS_SHOWN).items[::-1]


def card_for(reader: Actor, proposal: Proposal, answer: Answer) -> Card:
    """A refused answer is put back into the card's boxes."""
    handler = handler_for(proposal)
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


def _sides(proposal: Proposal, answer: Answer) -> list[Side]:
    items = list(proposal.items.all())
    origins = first_to_say([item.version for item in items])
    numbers = {str(item.memory_id): number for number, item in enumerate(items, start=1)}
    sides = []
    for item in items:
        memory_id = str(item.memory_id)
        rewording = answer.text if answer.keep == memory_id else None
        proposed = as_proposed(proposal, item).text
        side = Side(
            number=numbers[memory_id],
            memory=item.memory,
            version=item.version,
            author=origins.get(item.memory_id, item.version).actor_name,
            segments=_marked(item, items),
            peers=sorted(numbers[peer] for peer in item.peers if peer in numbers),
            wording=without_invisibles(proposed) if rewording is None else rewording,
            context=answer.contexts.get(memory_id, item.version.applies_when),
            is_reworded=rewording is not None,
            is_spared=memory_id in answer.spare,
        )
        sides.append(side)
    return sides


def _marked(item: ProposalItem, items: list[ProposalItem]) -> list[Segment]:
    """Its own text, with the words that its first peer lacks marked as added."""
    peer = next((other for other in items if str(other.memory_id) in item.peers), item)
    return [segment for segment in diff(peer.version.text, item.version.text) if segment.op != "removed"]
