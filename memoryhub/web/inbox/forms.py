"""What a card's forms send back.

A decision is one form, so that its note goes with any button. The button that was pressed says which side counts.
"""

from dataclasses import dataclass, field
from datetime import datetime

from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.errors import Invalid
from memoryhub.language.invisibles import without_invisibles
from memoryhub.memories.admission import Hold
from memoryhub.models import Memory, Proposal, ProposalItem
from memoryhub.proposals import APPROVE, REJECT
from memoryhub.review.kinds import handler_for
from memoryhub.review.kinds.admit import requested_changes
from memoryhub.review.kinds.base import Effect
from memoryhub.review.kinds.challenge import NARROW
from memoryhub.review.kinds.conflict import KEEP, KEEP_BOTH
from memoryhub.review.kinds.question import ANSWER
from memoryhub.schemas import Choice, parse
from memoryhub.vocabulary import ProposalKind
from memoryhub.web.changes import Changes, summary_of
from memoryhub.web.forms import as_typed, is_untouched

# The action that keeps one side, perhaps in new words, where that is not `approve`.
KEEPING_ONE: dict[str, str] = {ProposalKind.CONFLICT: KEEP, ProposalKind.CHALLENGE: NARROW}


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What was sent, less the boxes that were left as they were shown."""

    action: str = ""
    keep: str | None = None
    was_wrong: bool = False
    text: str | None = None
    contexts: dict[str, str] = field(default_factory=dict)
    applies_when: str | None = None
    basis: str | None = None
    expires_at: str | None = None
    spare: list[str] = field(default_factory=list)
    seen: str | None = None
    note: str | None = None

    @property
    def typed(self) -> list[str]:
        boxes = (self.text, *self.contexts.values(), self.applies_when, self.basis, self.expires_at, self.note)
        return [words for words in boxes if words]

    def as_choice(self) -> Choice:
        if self.text is not None and self.action in (KEEP_BOTH, REJECT):
            raise Invalid(_("That would lose the words that you typed. Save them, or take them out first."))
        return parse(Choice, vars(self) | {"expires_at": _in_own_zone(self.expires_at)})


def read_answer(proposal: Proposal, data: QueryDict) -> Answer:
    action, keep, text = _pressed(proposal, data)
    contexts = {}
    for item in proposal.items.all():
        context = data.get(f"context-{item.memory_id}")
        if context is not None and not is_untouched(context, item.version.applies_when):
            contexts[str(item.memory_id)] = as_typed(context)
    return Answer(
        action=action,
        keep=keep or None,
        was_wrong="pick_over_wrong" in data,
        text=text and as_typed(text),
        contexts=contexts,
        applies_when=_filled(data, "applies_when"),
        basis=_filled(data, "basis"),
        expires_at=_filled(data, "expires_at"),
        # An unticked box sends nothing, so the form also lists what it offered.
        spare=sorted({*data.getlist("offered")} - {*data.getlist("ticked")}),
        seen=data.get("seen"),
        note=_filled(data, "note"),
    )


def as_proposed(proposal: Proposal, item: ProposalItem) -> Memory:
    """An unsaved copy of what the card saw, with any change that an agent asked for."""
    asked = requested_changes(proposal) if proposal.kind == ProposalKind.ADMIT else {}
    return Memory(**(item.version.content() | asked))


def _pressed(proposal: Proposal, data: QueryDict) -> tuple[str, str | None, str | None]:
    """The action, the memory to keep and the new text."""
    action, keeping = data.get("action", ""), KEEPING_ONE.get(proposal.kind, APPROVE)
    if "pick" in data or "pick_over_wrong" in data:
        return _kept(proposal, data, keeping, data.get("pick") or data.get("pick_over_wrong"))
    if "reading" in data:
        return ANSWER, None, data.get("reading")
    if "reword" in data:
        keep = data.get("reword")
        text = data.get(f"wording-{keep}", "")
        is_new = not any(is_untouched(text, words) for one, words in _shown(proposal, data) if one == keep)
        return keeping, keep, text if is_new else None
    if handler_for(proposal).effects(proposal).get(action) in (None, Effect.DROPS, Effect.LEAVES_AS_IT_IS):
        return action, None, _filled(data, "text")
    if proposal.kind == ProposalKind.CHALLENGE and (_edits(proposal, data) or _is_narrowed(proposal, data)):
        action = NARROW
    if edits := _edits(proposal, data):
        return _kept(proposal, data, action, next(iter(edits)))
    return action, None, _filled(data, "text")


def _is_narrowed(proposal: Proposal, data: QueryDict) -> bool:
    shown = proposal.items.all()[0].version.applies_when
    return not is_untouched(data.get("applies_when", shown), shown)


def _kept(proposal: Proposal, data: QueryDict, action: str, keep: str | None) -> tuple[str, str | None, str | None]:
    """An edit counts though its box was closed again, and whichever button was pressed."""
    return action, keep, _edits(proposal, data).get(keep or "")


def _edits(proposal: Proposal, data: QueryDict) -> dict[str, str]:
    """By memory. A box leaves out invisible characters, which is no edit unless its own button says so."""
    typed = ((one, data[f"wording-{one}"], words) for one, words in _shown(proposal, data))
    return {one: str(text) for one, text, words in typed if not is_untouched(str(text), without_invisibles(words))}


def _shown(proposal: Proposal, data: QueryDict) -> list[tuple[str, str]]:
    """The memories that had a box, each with its text."""
    items = (item for item in proposal.items.all() if f"wording-{item.memory_id}" in data)
    return [(str(item.memory_id), as_proposed(proposal, item).text) for item in items]


def _in_own_zone(typed: str | None) -> datetime | str | None:
    """A browser's time has no zone. Anything else is left for `Choice` to judge."""
    try:
        return datetime.strptime(typed or "", "%Y-%m-%dT%H:%M").replace(tzinfo=timezone.get_current_timezone())
    except ValueError:
        return typed


def _filled(data: QueryDict, name: str) -> str | None:
    words = data.get(name, "")
    return as_typed(words) if words.strip() else None


def is_held_edit(proposal: Proposal) -> bool:
    return (proposal.kind, proposal.rule) == (ProposalKind.ADMIT, Hold.EDIT)


def requested_summary(proposal: Proposal) -> Changes | None:
    """What a held edit would change. Its old words alone would read as a request to keep them."""
    if not is_held_edit(proposal) or proposal.has_erasure:
        return None
    (item,) = proposal.items.all()
    return summary_of(item.version.content(), as_proposed(proposal, item).content())
