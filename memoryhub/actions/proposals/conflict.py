"""Memories that cannot all be true. The newer is not always right, so nothing is chosen in advance."""

import re
from collections.abc import Mapping
from typing import Any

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
from memoryhub.models.memories import Content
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


def what_stays(loser: ProposalItem, winner: Content, winner_text: str) -> str:
    """The loser's other sentences, unless the winner says them all wherever the loser did."""
    if not (remainder := loser.clause.remainder):
        return ""
    said = {normalise(clause.text) for clause in clauses_in(winner_text)}
    rest = {normalise(clause.text) for clause in clauses_in(loser.version.text) if clause != loser.clause}
    return "" if rest <= said and _reaches_as_far(winner, loser.version) else remainder


def _reaches_as_far(winner: Content, loser: Content) -> bool:
    labels = ("user_id", "agent_id", "run_id", "applies_when")
    is_as_wide = all(getattr(winner, label) in ("", getattr(loser, label)) for label in labels)
    return is_as_wide and winner.tier == loser.tier and not _ends_sooner(winner, loser)


def _ends_sooner(a: Content, b: Content) -> bool:
    return a.expires_at is not None and (b.expires_at is None or a.expires_at < b.expires_at)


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
    rests = {item.memory: what_stays(item, winner.memory, choice.text or winner.memory.text) for item in losers}
    trimmed, extended = _trim(write, rests)
    support = [signal for memory, text in trimmed.items() for signal in renewed_trust(memory, text)]
    superseded = {"status": Status.SUPERSEDED, "successor_id": choice.keep}
    revisions = {memory: {"text": trimmed[memory]} if memory in trimmed else superseded for memory in rests}
    if changes := reworded(winner.memory, choice.text):
        revisions[winner.memory] = changes
    for item in losers:
        item.lost_to = choice.keep
    ProposalItem.objects.bulk_update(losers, ["lost_to"], batch_size=500)
    write.revise_all(list((extended | revisions).items()))
    write.signal([*support, *(one for item in losers for one in inherited_importance(item.memory, winner.memory))])


def _trim(write: Write, rests: Mapping[Memory, str]) -> tuple[dict[Memory, str], dict[Memory, dict[str, Any]]]:
    """Those that stay, with what is left of them, and the changes to their twins.

    One whose rest another memory says already goes whole, and that twin must then last as long as it would have.
    """
    by_key: dict[str, tuple[Memory, str]] = {}
    for memory, text in reversed(list(rests.items())):
        if text:
            by_key.setdefault(Memory(**(memory.content() | {"text": text})).key(), (memory, text))
    extended = {}
    for twin in write.actor.workspace.memories.active().filter(repeat_key__in=list(by_key)):
        memory, _text = by_key.pop(twin.repeat_key)
        if _ends_sooner(twin, memory):
            extended[twin] = {"expires_at": memory.expires_at}
    return dict(by_key.values()), extended


def _keep_all(proposal: Proposal, choice: Choice) -> list[Revision]:
    return [
        (memory, {"applies_when": choice.contexts[memory.id]})
        for memory in proposal.memories
        if choice.contexts.get(memory.id, memory.applies_when) != memory.applies_when
    ]
