"""Replaces a file or a key, all or nothing, by writing, editing and deleting the memories that are its pieces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.admission import SET_ASIDE, Hold
from memoryhub.actions.cards import close_cards
from memoryhub.actions.editing import Changed, delete_memory, edit_memory
from memoryhub.actions.locking import locked
from memoryhub.actions.remembering import remember_all
from memoryhub.drafts import MemoryChanges, MemoryDraft
from memoryhub.drafts.pieces import PieceDraft, PieceFilter, Rewrite
from memoryhub.errors import Outdated, Refusal
from memoryhub.language import normalise
from memoryhub.models import Memory, Proposal
from memoryhub.queries.pieces import HeldChanges, as_written, candidates, held_changes, in_scope
from memoryhub.vocabulary import ProposalStatus, Status


@dataclass
class Rewritten:
    held: int = 0
    """The writes, edits and deletions that wait for a reviewer."""
    declined: int = 0
    """Those that were left out, because a reviewer has already decided against them."""


def rewrite(draft: Rewrite, *, actor: Actor) -> Rewritten:
    access.require_writer(actor)
    with locked(actor.workspace):
        held = held_changes(actor)
        stored, seen = _pieces_at(draft.moved_from or draft.address, draft, held, actor)
        if draft.read is not None and draft.read != {piece.id: piece.version for piece in seen}:
            raise Outdated(_("The file or key has changed since you read it."))
        if draft.moved_from and _pieces_at(draft.address, draft, held, actor)[1]:
            raise Outdated(_("There is already a file or key at that address."))
        if draft.pieces and not seen and any(_is_moving(held.get(memory.id)) for memory in stored):
            raise Outdated(_("What was at this address is waiting for a reviewer to approve its move."))
        return _Rewriter(draft, actor, held).replace(stored, seen)


def _pieces_at(address: str, draft: Rewrite, held: HeldChanges, actor: Actor) -> tuple[list[Memory], list[Memory]]:
    """As they are stored, and as the writer sees them."""
    wanted = PieceFilter(address=address, user_id=draft.user_id, agent_id=draft.agent_id, include_held=True)
    stored = list(candidates(actor, wanted, held).order_by("updated_at", "id"))
    return stored, as_written(stored, wanted, held)


def _is_moving(card: Proposal | None) -> bool:
    return card is not None and "address" in card.details["changes"]


class _Rewriter:
    def __init__(self, draft: Rewrite, actor: Actor, held: HeldChanges) -> None:
        self.draft, self.actor, self.held = draft, actor, held
        self.outcome = Rewritten()

    def replace(self, stored: Sequence[Memory], seen: Sequence[Memory]) -> Rewritten:
        # A piece whose deletion is still held can be written again.
        leaving = [memory for memory in stored if memory.id in self.held and self.held[memory.id].rule == Hold.DELETE]
        by_place = {memory.place: memory for memory in (*leaving, *seen)}
        pairs = [(by_place.get(piece.place), piece) for piece in self.draft.pieces]
        kept = {memory.id for memory, _piece in pairs if memory}
        for memory in seen:
            if memory.id not in kept:
                self._change(memory, partial(delete_memory, memory.id))
        set_aside = in_scope(self.actor, self.draft).at(self.draft.address).filter(status__in=SET_ASIDE)
        unwanted = {normalise(text) for text in set_aside.values_list("text", flat=True)}
        new = []
        for old, piece in pairs:
            if normalise(piece.text) in unwanted and not (old and old.text == piece.text):
                self.outcome.declined += 1
            elif old:
                self._edit(old, piece, is_leaving=old in leaving)
            else:
                new.append(piece)
        self._add(new)
        return self.outcome

    def _edit(self, memory: Memory, piece: PieceDraft, *, is_leaving: bool) -> None:
        values = piece.model_dump(exclude_unset=True) | {"metadata": piece.metadata, "address": self.draft.address}
        if is_leaving or any(getattr(memory, name) != value for name, value in values.items()):
            self._change(memory, partial(edit_memory, memory.id, MemoryChanges(version=memory.version, **values)))
        elif memory.status == Status.PENDING:
            self.outcome.held += 1

    def _change(self, memory: Memory, action: Callable[..., Changed]) -> None:
        if card := self.held.get(memory.id):
            # The writer has since asked for something else.
            close_cards([card], ProposalStatus.STALE)
        try:
            changed = action(actor=self.actor)
        except Outdated:
            self.outcome.declined += 1
        else:
            self.outcome.held += bool(changed.held_as) or changed.memory.status == Status.PENDING

    def _add(self, pieces: Sequence[PieceDraft]) -> None:
        shared = self.draft.model_dump(include={"address", "user_id", "agent_id"})
        for one in remember_all([MemoryDraft(**dict(piece), **shared) for piece in pieces], actor=self.actor):
            if isinstance(one, Refusal):
                raise one
            if one.memory.status == Status.PENDING:
                self.outcome.held += 1
            elif not one.created:
                self.outcome.declined += 1
