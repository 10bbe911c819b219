"""What a card's forms send back.

A decision is one form, so that its note goes with any button. The button that was pressed says which boxes count.
"""

from dataclasses import dataclass, field
from datetime import datetime

from django.http import QueryDict
from django.utils import timezone

from memoryhub.actions.proposals.admit import requested_changes
from memoryhub.actions.proposals.base import APPROVE
from memoryhub.actions.proposals.conflict import KEEP
from memoryhub.actions.proposals.question import ANSWER
from memoryhub.drafts import Choice, parse
from memoryhub.models import Memory, Proposal, ProposalItem
from memoryhub.vocabulary import ProposalKind
from memoryhub.web.parsing import as_typed, is_untouched


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What was sent, less the boxes that were left as they were shown."""

    action: str = ""
    keep: str | None = None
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
    if "pick" in data:
        return KEEP, data.get("pick"), None
    if "reading" in data:
        return ANSWER, None, data.get("reading")
    if "reword" in data:
        keep = data.get("reword")
        text = data.get(f"wording-{keep}", "")
        shown = [as_proposed(proposal, item).text for item in proposal.items.all() if str(item.memory_id) == keep]
        is_new = not any(is_untouched(text, words) for words in shown)
        return KEEP if proposal.kind == ProposalKind.CONFLICT else APPROVE, keep, text if is_new else None
    return data.get("action", ""), data.get("keep"), _filled(data, "text")


def _in_own_zone(typed: str | None) -> datetime | str | None:
    """A browser's time has no zone. Anything else is left for `Choice` to judge."""
    try:
        return datetime.strptime(typed or "", "%Y-%m-%dT%H:%M").replace(tzinfo=timezone.get_current_timezone())
    except ValueError:
        return typed


def _filled(data: QueryDict, name: str) -> str | None:
    words = data.get(name, "")
    return as_typed(words) if words.strip() else None
