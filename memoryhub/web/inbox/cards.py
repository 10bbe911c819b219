"""A proposal as a reviewer sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext_lazy as _

from memoryhub.conflicts.grouping import LONG_CONFLICT
from memoryhub.core.access import Actor, visible_conversations
from memoryhub.language import Segment, diff
from memoryhub.language.clauses import Clause
from memoryhub.language.invisibles import without_invisibles
from memoryhub.memories.admission import Hold, gaps_in
from memoryhub.memories.conversations import source_turn, telling_words
from memoryhub.memories.history import latest_signals
from memoryhub.memories.lessons import Grounds, grounds_of, trace_openings
from memoryhub.memories.listing import load_disputes
from memoryhub.memories.proposing import doubts_about
from memoryhub.models import Comment, Conversation, Decision, Memory, Proposal, ProposalItem, Signal, Turn, Version
from memoryhub.proposals import standing_decision
from memoryhub.review.kinds import handler_for
from memoryhub.review.kinds.base import Effect
from memoryhub.review.kinds.conflict import losers_to, what_stays
from memoryhub.review.triage import list_comments
from memoryhub.screening.suspicion import suspicions_in
from memoryhub.vocabulary import Kind, ProposalKind, ProposalStatus, SignalKind
from memoryhub.web.changes import FIELD_NAMES, Changes, changes_between
from memoryhub.web.excerpts import excerpt
from memoryhub.web.inbox.forms import Answer, as_proposed, is_held_edit

COMMENTS_SHOWN = 100
# Of a long conflict: its first memory and its latest ones as sides, and some of the others as a list.
LATEST_SIDES_SHOWN = 3
OTHERS_LISTED = 50
# Of a request for removal, of its memories and of its conversations.
ROWS_SHOWN = 100
SIGNALS_SHOWN = 10
# Each takes a search. The other sides of a large card link to their conversations.
SOURCE_TURNS_SHOWN = 5
TRACES_SHOWN = 3
TURNS_SHOWN = 12

KEYS = {
    Effect.KEEPS: "A",
    Effect.DROPS: "D",
    Effect.LEAVES_AS_IT_IS: "1",
    Effect.REVISES: "2",
    Effect.DENIES_CONFLICT: "N",
}
EDIT_KEYS = {1: "E", 2: "Shift+E"}


@dataclass(frozen=True, kw_only=True)
class Option:
    """A button, and what pressing it will change."""

    action: str
    label: str
    result: str
    key: str


@dataclass(frozen=True)
class Loss:
    """What keeping one side of a conflict removes."""

    memories: int = 0
    numbers: Sequence[int] = ()
    """Of the sides among them. Empty unless all are shown."""
    sentences: Sequence[str] = ()
    """Those that would be taken out of longer notes."""
    may_have_held: bool = False
    """One that would be superseded is older, so it may have been true until then."""


@dataclass(frozen=True, kw_only=True)
class Side:
    number: int
    memory: Memory
    version: Version
    """As the proposal saw it."""
    clause: Clause
    segments: list[Segment]
    """Of the clause."""
    loss: Loss
    wording: str
    """What its text box holds. A box cannot show invisible characters, and nobody should vouch for them unseen."""
    context: str
    is_reworded: bool
    is_spared: bool

    @property
    def edit_key(self) -> str:
        return EDIT_KEYS.get(self.number, "")

    @property
    def wrong_key(self) -> str:
        return f"Shift+{self.number}"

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
    caution: str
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
        kind = "edit" if is_held_edit(self.proposal) else self.proposal.kind
        return [f"inbox/kinds/{kind}.html", "inbox/kinds/generic.html"]

    @cached_property
    def options(self) -> dict[str, Option]:
        """By action."""
        handler = handler_for(self.proposal)
        results, effects = handler.results(self.proposal), handler.effects(self.proposal)
        keys = {action: KEYS[effect] for action, effect in effects.items()}
        return {
            action: Option(action=action, label=label, result=results[action], key=keys.get(action, ""))
            for action, label in handler.actions(self.proposal).items()
        }

    @property
    def main_options(self) -> list[Option]:
        """Keeping always comes before dropping, so that a button's place means as much as its key."""
        return sorted((option for option in self.options.values() if option.key), key=lambda option: option.key)

    @cached_property
    def scopes_differ(self) -> bool:
        return len({(side.version.user_id, side.version.agent_id, side.version.run_id) for side in self.sides}) > 1

    @cached_property
    def unshown(self) -> list[ProposalItem]:
        """The memories of a long card that are not among its sides, latest first."""
        shown = {side.memory.id for side in self.sides}
        return [item for item in self.proposal.items.all() if item.memory_id not in shown][::-1]

    @property
    def listed(self) -> list[ProposalItem]:
        return self.unshown[:OTHERS_LISTED]

    @property
    def unlisted(self) -> int:
        return len(self.unshown) - len(self.listed)

    @property
    def conversations(self) -> list[Conversation]:
        return self.proposal.conversations[:ROWS_SHOWN]

    @property
    def unlisted_conversations(self) -> int:
        return max(len(self.proposal.conversations) - ROWS_SHOWN, 0)

    @property
    def size(self) -> int:
        return len(self.proposal.memories) + len(self.proposal.conversations)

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

    @property
    def has_lesson(self) -> bool:
        """Whether it is about one lesson, which is then judged by its grounds."""
        return len(self.sides) == 1 and self.subject.kind == Kind.LESSON

    @cached_property
    def grounds(self) -> Grounds:
        return grounds_of(self.reader, self.subject)

    @cached_property
    def traces(self) -> list[Conversation]:
        return trace_openings(self.reader, self.subject, traces=TRACES_SHOWN, turns=TURNS_SHOWN)

    @cached_property
    def request_to_forget(self) -> Turn | None:
        if not (place := self.proposal.details.get(Proposal.ASKED_IN)):
            return None
        conversations = visible_conversations(self.reader).filter(pk=place["conversation_id"])
        return Turn.objects.filter(conversation__in=conversations, position=place["position"]).exclude(text="").first()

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
    sides = _sides(proposal, answer)
    load_disputes(side.memory for side in sides)
    return Card(
        reader=reader,
        proposal=proposal,
        answer=answer,
        sides=sides,
        reason=handler.reason(proposal),
        outcome=handler.outcome(proposal),
        caution=handler.caution(proposal),
        decision=None if proposal.status == ProposalStatus.OPEN else standing_decision(proposal),
    )


def _sides(proposal: Proposal, answer: Answer) -> list[Side]:
    items = list(proposal.items.all())
    if proposal.kind == ProposalKind.CONFLICT and len(items) >= LONG_CONFLICT:
        items = [items[0], *items[-LATEST_SIDES_SHOWN:]]
    elif proposal.kind == ProposalKind.REMOVAL:
        items = items[:ROWS_SHOWN]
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
            clause=item.clause,
            segments=_marked(item, items),
            loss=_loss(item, proposal, numbers) if proposal.kind == ProposalKind.CONFLICT else Loss(),
            wording=without_invisibles(proposed) if rewording is None else rewording,
            context=answer.contexts.get(memory_id, item.version.applies_when),
            is_reworded=rewording is not None,
            is_spared=memory_id in answer.spare,
        )
        sides.append(side)
    return sides


def _loss(winner: ProposalItem, proposal: Proposal, numbers: dict[str, int]) -> Loss:
    losers = losers_to(winner, proposal)
    shown = [loser for loser in losers if str(loser.memory_id) in numbers]
    trimmed = (loser.clause for loser in shown if what_stays(loser, winner.version, winner.version.text))
    return Loss(
        len(losers),
        [numbers[str(loser.memory_id)] for loser in shown] if shown == losers else (),
        list(dict.fromkeys(clause.text.removeprefix(clause.headings) for clause in trimmed)),
        may_have_held=any(
            loser.version.holds_from < winner.version.holds_from
            and not what_stays(loser, winner.version, winner.version.text)
            for loser in losers
        ),
    )


def _marked(item: ProposalItem, items: list[ProposalItem]) -> list[Segment]:
    """Its own clause, with the words that another side lacks marked as added."""
    others = (other for other in items if (item.span and other.side != item.side) or str(other.memory_id) in item.peers)
    return [segment for segment in diff(next(others, item).clause.text, item.clause.text) if segment.op != "removed"]
