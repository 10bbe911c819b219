"""For each slot of an index: who spoke, on which day, and between which turns."""

from array import array
from collections.abc import Set
from datetime import datetime
from uuid import UUID

import numpy as np

from memoryhub.language import query_terms
from memoryhub.search.arrays import NO_SLOT, Mask, view

# What the columns hold for a memory, or for a turn that does not say.
NO_CONVERSATION = NO_SPEAKER = NO_DAY = 0


class Timeline:
    def __init__(self) -> None:
        self.conversations = array("i")
        self.positions = array("i")
        self.speakers = array("i")
        self.days = array("i")
        self.previous = array("i")
        self.following = array("i")
        self._conversation_codes: dict[UUID | None, int] = {None: NO_CONVERSATION}
        self._speaker_codes = {"": NO_SPEAKER}
        self._names: list[list[frozenset[str]]] = [[]]
        self._slots: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        """How many turns it holds."""
        return len(self._slots)

    def append(self, conversation_id: UUID | None, position: int, speaker: str, at: datetime | None) -> None:
        slot = len(self.conversations)
        conversation = self._conversation_codes.setdefault(conversation_id, len(self._conversation_codes))
        self.conversations.append(conversation)
        self.positions.append(position)
        self.speakers.append(self._speaker_code(speaker))
        self.days.append(at.toordinal() if at else NO_DAY)
        self.previous.append(NO_SLOT)
        self.following.append(NO_SLOT)
        if conversation != NO_CONVERSATION:
            self._slots[conversation, position] = slot
            self._link(self._slots.get((conversation, position - 1), NO_SLOT), slot)
            self._link(slot, self._slots.get((conversation, position + 1), NO_SLOT))

    def remove(self, slot: int) -> None:
        self._slots.pop((self.conversations[slot], self.positions[slot]), None)
        self._link(self.previous[slot], NO_SLOT)
        self._link(NO_SLOT, self.following[slot])

    def spoken_by_any(self, terms: Set[str]) -> Mask:
        """The slots whose speaker has a name, first or last, among the terms."""
        is_named = np.array([any(name <= terms for name in names) for names in self._names])
        return is_named.take(view(self.speakers))

    def _speaker_code(self, speaker: str) -> int:
        if speaker not in self._speaker_codes:
            self._speaker_codes[speaker] = len(self._speaker_codes)
            self._names.append([name for word in speaker.split() if (name := frozenset(query_terms(word)))])
        return self._speaker_codes[speaker]

    def _link(self, earlier: int, later: int) -> None:
        if earlier != NO_SLOT:
            self.following[earlier] = later
        if later != NO_SLOT:
            self.previous[later] = earlier
