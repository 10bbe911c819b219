"""Memories that cannot all be true. The newer is not always right, so nothing is chosen in advance."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memoryhub.actions.editing import reworded
from memoryhub.actions.merging import inherited_importance, renewed_trust
from memoryhub.actions.proposals.base import REJECT, Handler
from memoryhub.actions.writing import Revision, Write
from memoryhub.detect.clauses import clauses_in
from memoryhub.detect.dates import WEEKDAY
from memoryhub.detect.numerals import NUMBER
from memoryhub.detect.verdicts import Method
from memoryhub.drafts import Choice
from memoryhub.errors import Invalid
from memoryhub.language import normalise
from memoryhub.language.differences import only_difference
from memoryhub.language.scripts import fold_in_place
from memoryhub.models import Memory, Proposal, ProposalItem
from memoryhub.vocabulary import ProposalKind, Status

KEEP = "keep"
KEEP_BOTH = "keep_both"


class Conflict(Handler):
    kind = ProposalKind.CONFLICT
    final_actions = (REJECT, KEEP_BOTH)

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {KEEP: _("Keep this one"), KEEP_BOTH: _("Keep both"), REJECT: _("Not a conflict")}

    def reason(self, proposal: Proposal) -> str:
        if proposal.rule == Method.RETURNED:
            return _("A claim that was superseded has been heard again.")
        sides = list({item.side: item.clause.text for item in proposal.items.all()}.values())
        if len(sides) > 2:
            message = ngettext("%(count)d value for one thing.", "%(count)d values for one thing.", len(sides))
            return message % {"count": len(sides)}
        if len(sides) < 2 or not (words := only_difference(*sides)):
            return _("These cannot both be true.")
        return _("%(reason)s “%(first)s” against “%(second)s”.") % {
            "reason": _what_differs(words),
            "first": words[0],
            "second": words[1],
        }

    def outcome(self, proposal: Proposal) -> str:
        outcome = _("The one that you keep stays. Those that contradict it are superseded and leave recall.")
        if any(item.clause.remainder for item in proposal.items.all()):
            outcome = _("The one that you keep stays. Of the others, only the marked part leaves recall.")
        if len({memory.user_id for memory in proposal.memories}) > 1:
            caution = _("Their scopes differ: a shared one would leave everyone's recall. For an exception, keep both.")
        elif len({(memory.agent_id, memory.run_id) for memory in proposal.memories}) > 1:
            caution = _("They belong to different agents or runs. If each is right for its own, keep both.")
        else:
            return outcome
        return f"{outcome} {caution}"

    def results(self, proposal: Proposal) -> dict[str, str]:
        return super().results(proposal) | {
            KEEP_BOTH: _("Each stays in recall, no longer disputed, with any context that you give it."),
            REJECT: _("Each stays in recall as it is, no longer disputed."),
        }

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        if choice.action == KEEP:
            _keep_one(write, proposal, choice)
        else:
            write.revise_all(_keep_all(proposal, choice))


def losers_to(winner: ProposalItem, proposal: Proposal) -> list[ProposalItem]:
    if not winner.span:
        # A stored card that marks no clauses can chain memories that do not contradict the winner.
        return [item for item in proposal.items.all() if str(item.memory_id) in winner.peers]
    return [item for item in proposal.items.all() if item.side != winner.side]


def what_stays(loser: ProposalItem, winner_text: str) -> str:
    """The loser's other sentences, unless the winner has them all."""
    if not (remainder := loser.clause.remainder):
        return ""
    said = {normalise(clause.text) for clause in clauses_in(winner_text)}
    return "" if all(normalise(clause.text) in said for clause in clauses_in(remainder)) else remainder


def _what_differs(words: tuple[str, str]) -> str:
    if all(re.fullmatch(WEEKDAY, fold_in_place(one)) for one in words):
        return _("They give different dates or times for the same thing.")
    if all(re.fullmatch(NUMBER, fold_in_place(one)) for one in words):
        return _("They give different numbers for the same thing.")
    return _("They give different values for the same thing.")


def _keep_one(write: Write, proposal: Proposal, choice: Choice) -> None:
    if choice.keep is None:
        raise Invalid(_("keep: Say which memory to keep."))
    winner = next(item for item in proposal.items.all() if item.memory_id == choice.keep)
    losers = losers_to(winner, proposal)
    trimmed = _trimmed(write, losers, choice.text or winner.memory.text)
    support = [signal for memory, text in trimmed.items() for signal in renewed_trust(memory, text)]
    superseded = {"status": Status.SUPERSEDED, "successor_id": choice.keep}
    revisions: list[Revision] = [
        (item.memory, {"text": trimmed[item.memory]} if item.memory in trimmed else superseded) for item in losers
    ]
    if changes := reworded(winner.memory, choice.text):
        revisions.append((winner.memory, changes))
    for item in losers:
        # A user's words must not find a memory that others can recall.
        item.lost_to = choice.keep if item.memory.user_id in ("", winner.memory.user_id) else None
    ProposalItem.objects.bulk_update(losers, ["lost_to"], batch_size=500)
    write.revise_all(revisions)
    write.signal([*support, *(one for item in losers for one in inherited_importance(item.memory, winner.memory))])


def _trimmed(write: Write, losers: list[ProposalItem], winner_text: str) -> dict[Memory, str]:
    """Those that stay, with what is left of them. One whose rest another memory says already goes whole."""
    by_key: dict[str, tuple[Memory, str]] = {}
    for item in reversed(losers):
        if text := what_stays(item, winner_text):
            by_key.setdefault(Memory(**(item.memory.content() | {"text": text})).key(), (item.memory, text))
    twins = write.actor.workspace.memories.active().filter(repeat_key__in=by_key)
    taken = {twin.repeat_key for twin in twins}
    return dict(kept for key, kept in by_key.items() if key not in taken)


def _keep_all(proposal: Proposal, choice: Choice) -> list[Revision]:
    return [
        (memory, {"applies_when": choice.contexts[memory.id]})
        for memory in proposal.memories
        if choice.contexts.get(memory.id, memory.applies_when) != memory.applies_when
    ]
