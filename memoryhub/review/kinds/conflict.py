"""Memories that cannot all be true. The newer is not always right, so nothing is chosen in advance."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memoryhub.core.paging import batched
from memoryhub.errors import Invalid
from memoryhub.language import wording
from memoryhub.language.clauses import clauses_in
from memoryhub.language.dates import WEEKDAY
from memoryhub.language.differences import only_difference
from memoryhub.language.numerals import NUMBER
from memoryhub.language.scripts import fold_in_place
from memoryhub.memories.editing import reworded
from memoryhub.memories.merging import inherited_importance, renewed_trust
from memoryhub.memories.twins import with_keys
from memoryhub.memories.validity import superseded_by
from memoryhub.memories.writing import Revision, Write
from memoryhub.models import Memory, Proposal, ProposalItem, Signal
from memoryhub.models.memories import Content
from memoryhub.proposals import REJECT
from memoryhub.review.kinds.base import Effect, Handler, proposers_reason
from memoryhub.schemas import Choice
from memoryhub.vocabulary import ActorKind, JobKind, Method, ProposalKind, SignalKind, Source, Status

KEEP = "keep"
KEEP_BOTH = "keep_both"


class Conflict(Handler):
    kind = ProposalKind.CONFLICT
    described_in_brief = True
    risk = 8
    found_by = JobKind.JUDGE
    rejecting_vouches = approved_in_bulk = False
    final_actions = (REJECT, KEEP_BOTH)

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {KEEP: _("Keep this one"), KEEP_BOTH: _("Keep both"), REJECT: _("Not a conflict")}

    def effects(self, proposal: Proposal) -> dict[str, Effect]:
        return {KEEP_BOTH: Effect.KEEPS, REJECT: Effect.DENIES_CONFLICT}

    def has_grounds(self, proposal: Proposal) -> bool:
        return all(memory.is_standing for memory in proposal.memories)

    def reason(self, proposal: Proposal) -> str:
        if proposal.is_raised_by_hand:
            return proposers_reason(proposal)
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
        return f"{outcome} {self.caution(proposal)}".rstrip()

    def caution(self, proposal: Proposal) -> str:
        if len({memory.user_id for memory in proposal.memories}) > 1:
            return _("Their scopes differ: a shared one would leave everyone's recall. For an exception, keep both.")
        if len({(memory.agent_id, memory.run_id) for memory in proposal.memories}) > 1:
            return _("They belong to different agents or runs. If each is right for its own, keep both.")
        return ""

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
        # A stored proposal that marks no clauses can chain memories that do not contradict the winner.
        return [item for item in proposal.items.all() if str(item.memory_id) in winner.peers]
    return [item for item in proposal.items.all() if item.side != winner.side]


def what_stays(loser: ProposalItem, winner: Content, winner_text: str) -> str:
    """The loser's other sentences, unless the winner says them all wherever the loser did."""
    if not (remainder := loser.clause.remainder):
        return ""
    said = {wording(clause.text) for clause in clauses_in(winner_text)}
    rest = {wording(clause.text) for clause in clauses_in(loser.version.text) if clause != loser.clause}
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
    gone = [memory for memory in rests if memory not in trimmed]
    revisions = {memory: superseded_by(winner.memory, memory, was_wrong=choice.was_wrong) for memory in gone}
    revisions |= {memory: {"text": text} for memory, text in trimmed.items()}
    changes = reworded(winner.memory, choice.text, by=write.actor)
    if gains := changes | _inherited_by(winner.memory, gone, was_wrong=choice.was_wrong):
        revisions[winner.memory] = gains
    for item in losers:
        item.lost_to = choice.keep
    for items in batched(losers):
        ProposalItem.objects.filter(pk__in=[item.pk for item in items]).update(lost_to=choice.keep)
    write.revise_all(list((extended | revisions).items()))
    weighty = (item.memory for item in losers if item.memory.weight_level)
    inherited = (one for memory in weighty for one in inherited_importance(memory, winner.memory))
    # Autopilot goes by the dates, which is no evidence for the winner.
    endorses = not changes and write.actor.kind != ActorKind.SYSTEM
    write.signal([*support, *inherited, *([_endorsement(write, winner)] if endorses else [])])


def _inherited_by(winner: Memory, gone: Sequence[Memory], *, was_wrong: bool) -> dict[str, Any]:
    """A rule's correction is a rule. If the others were wrong, this was true all along."""
    gains: dict[str, Any] = {"pinned": True} if any(one.pinned for one in gone) and not winner.pinned else {}
    began = min(one.holds_from for one in (winner, *gone))
    return gains | ({"valid_from": began} if was_wrong and not winner.valid_from and began < winner.holds_from else {})


def _endorsement(write: Write, winner: ProposalItem) -> Signal:
    """Choosing one sentence of a note does not confirm the others."""
    if winner.clause.remainder:
        return Signal.about(winner.memory, SignalKind.CORROBORATED, Source.STATED, **write.actor.stamp())
    return Signal.about(winner.memory, SignalKind.CONFIRMED, Source.CONFIRMED, **write.actor.stamp())


def _trim(write: Write, rests: Mapping[Memory, str]) -> tuple[dict[Memory, str], dict[Memory, dict[str, Any]]]:
    """Those that stay, with what is left of them, and the changes to their twins.

    One whose rest another memory says already goes whole, and that twin must then last as long as it would have.
    """
    by_key: dict[str, tuple[Memory, str]] = {}
    for memory, text in reversed(list(rests.items())):
        if text:
            by_key.setdefault(Memory(**(memory.content() | {"text": text})).key(), (memory, text))
    if not by_key:
        return {}, {}
    extended = {}
    twins = with_keys(write.actor.workspace, by_key)
    for twin in (one for one in twins if one.current_status == Status.ACTIVE):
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
