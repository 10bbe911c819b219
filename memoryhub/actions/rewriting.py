"""Replaces a file or a key, all or nothing, by writing, editing and deleting the memories that are its pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.admission import SET_ASIDE, Hold, ask_once, holds_change
from memoryhub.actions.cards import close_cards
from memoryhub.actions.editing import new_values, with_consequences
from memoryhub.actions.locking import locked
from memoryhub.actions.remembering import remember_together
from memoryhub.actions.screening import screen
from memoryhub.actions.writing import Revision, writing
from memoryhub.drafts import MemoryChanges, MemoryDraft
from memoryhub.drafts.pieces import PieceDraft, PieceFilter, Rewrite, as_one_text
from memoryhub.errors import Outdated
from memoryhub.language import normalise
from memoryhub.models import Memory, Proposal
from memoryhub.queries.pieces import HeldChanges, as_written, candidates, held_changes, in_scope
from memoryhub.vocabulary import Event, ProposalStatus, Status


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
        _screen_whole(draft, seen, actor)
        return _Rewriter(draft, actor, held, stored).replace(seen)


def _pieces_at(address: str, draft: Rewrite, held: HeldChanges, actor: Actor) -> tuple[list[Memory], list[Memory]]:
    """As they are stored, and as the writer sees them."""
    wanted = PieceFilter(address=address, user_id=draft.user_id, agent_id=draft.agent_id, include_held=True)
    stored = list(candidates(actor, wanted, held).order_by("updated_at", "id"))
    return stored, as_written(stored, wanted, held)


def _screen_whole(draft: Rewrite, seen: Sequence[Memory], actor: Actor) -> None:
    """A secret, or the words that give it away, can reach from one piece into the next."""
    by_place = {memory.place: memory for memory in seen}
    kept = [by_place[piece.place] for piece in draft.pieces if piece.place in by_place]
    whole = as_one_text((piece.text, piece.metadata) for piece in draft.pieces)
    screen({"pieces": whole}, actor=actor, stored=[as_one_text((memory.text, memory.metadata) for memory in kept)])


def _is_moving(card: Proposal | None) -> bool:
    return card is not None and "address" in card.details["changes"]


class _Rewriter:
    def __init__(self, draft: Rewrite, actor: Actor, held: HeldChanges, stored: Sequence[Memory]) -> None:
        self.draft, self.actor, self.held = draft, actor, held
        self.stored = {memory.id: memory for memory in stored}
        self.revisions: dict[Event, list[Revision]] = {Event.MEMORY_DELETED: [], Event.MEMORY_EDITED: []}
        self.outcome = Rewritten()

    def replace(self, seen: Sequence[Memory]) -> Rewritten:
        # A piece whose deletion is still held can be written again.
        leaving = [memory for memory in self.stored.values() if self._is_leaving(memory)]
        by_place = {memory.place: memory for memory in (*leaving, *seen)}
        pairs = [(by_place.get(piece.place), piece) for piece in self.draft.pieces]
        kept = {memory.id for memory, _piece in pairs if memory}
        for memory in seen:
            if memory.id not in kept:
                self._delete(self.stored[memory.id])
        set_aside = in_scope(self.actor, self.draft).at(self.draft.address).filter(status__in=SET_ASIDE)
        unwanted = {normalise(text) for text in set_aside.values_list("text", flat=True)}
        new = []
        for old, piece in pairs:
            if normalise(piece.text) in unwanted and not (old and old.text == piece.text):
                self.outcome.declined += 1
            elif old:
                self._edit(old, piece)
            else:
                new.append(piece)
        self._revise()
        self._add(new)
        return self.outcome

    def _is_leaving(self, memory: Memory) -> bool:
        return memory.id in self.held and self.held[memory.id].rule == Hold.DELETE

    def _delete(self, memory: Memory) -> None:
        self._withdraw_request(memory)
        if not self._holds(memory, Hold.DELETE, {}):
            self.revisions[Event.MEMORY_DELETED].append((memory, {"status": Status.DELETED}))

    def _edit(self, seen: Memory, piece: PieceDraft) -> None:
        wanted = piece.model_dump(exclude_unset=True) | {"metadata": piece.metadata, "address": self.draft.address}
        if not self._is_leaving(seen) and all(getattr(seen, name) == value for name, value in wanted.items()):
            self.outcome.held += seen.status == Status.PENDING
            return
        memory = self.stored[seen.id]
        self._withdraw_request(memory)
        values = new_values(self.actor, memory, MemoryChanges(version=memory.version, **wanted))
        if values and not self._holds(memory, Hold.EDIT, values):
            self.revisions[Event.MEMORY_EDITED].append((memory, with_consequences(memory, values)))
            self.outcome.held += memory.status == Status.PENDING

    def _withdraw_request(self, memory: Memory) -> None:
        """The writer now wants something else."""
        if card := self.held.get(memory.id):
            close_cards([card], ProposalStatus.STALE)

    def _holds(self, memory: Memory, hold: Hold, values: dict[str, Any]) -> bool:
        """Puts the change before a reviewer, if it needs one."""
        if not holds_change(self.actor, memory, values):
            return False
        if ask_once(self.actor, memory, hold, values).status == ProposalStatus.REJECTED:
            self.outcome.declined += 1
        else:
            self.outcome.held += 1
        return True

    def _revise(self) -> None:
        for event, revisions in self.revisions.items():
            if revisions:
                with writing(self.actor, event) as write:
                    write.make_undoable()
                    write.revise_all(revisions)

    def _add(self, pieces: Sequence[PieceDraft]) -> None:
        shared = self.draft.model_dump(include={"address", "user_id", "agent_id"})
        for one in remember_together([MemoryDraft(**dict(piece), **shared) for piece in pieces], actor=self.actor):
            if one.memory.status == Status.PENDING:
                self.outcome.held += 1
            elif not one.created:
                self.outcome.declined += 1
