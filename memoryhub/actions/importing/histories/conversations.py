"""Conversations from our own export. One that is known can only gain turns."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from django.db.models import Count

from memoryhub.actions.importing import remarks
from memoryhub.actions.importing.histories.ground import Ground
from memoryhub.actions.importing.histories.outcomes import planted
from memoryhub.actions.importing.verdicts import Verdict
from memoryhub.actions.indexing import index_turns
from memoryhub.actions.inserting import insert_all
from memoryhub.actions.writing import Write
from memoryhub.drafts.histories import ConversationLine
from memoryhub.models import Conversation, Turn


class Conversations:
    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        stored = Turn.objects.filter(conversation__in=list(ground.conversations)).order_by()
        self._lengths: dict[UUID, int] = dict(stored.values_list("conversation").annotate(Count("pk")))
        self._new: list[Conversation] = []
        self._turns: list[tuple[Conversation, Sequence[Turn]]] = []

    def weigh(self, place: str, line: ConversationLine) -> Verdict:
        ground = self._ground
        conversation = Conversation(
            id=ground.conversation_ids[line.id],
            workspace=ground.workspace,
            **line.model_dump(include={"ref", "title", "started_at", "deleted_at"}),
            **ground.scope(line),
            **line.stamp(),
        )
        known = ground.conversations.get(conversation.id)
        before = self._lengths.get(conversation.id, 0)
        if known and known.deleted_at and line.deleted_at:
            return Verdict.skipping(place, remarks.KNOWN)
        if (known and known.deleted_at) or (not known and ground.erased.covers_row(conversation)):
            return Verdict.skipping(place, remarks.GONE_HERE)
        if known and len(line.turns) <= before:
            return Verdict.skipping(place, remarks.OLDER if len(line.turns) < before else remarks.KNOWN)
        if known and known.user_id != conversation.user_id:
            return Verdict.skipping(place, remarks.CHANGED_HERE)
        if not known:
            ground.conversations[conversation.id] = conversation
            self._new.append(conversation)
        self._add_turns(known or conversation, line, start=before)
        text = line.title or next((turn.text for turn in line.turns if turn.text), "")
        outcome = planted(place, conversation, before=before, after=len(line.turns), text=text)
        return replace(outcome, masked=line.secrets_masked > 0)

    def store(self, write: Write) -> None:
        insert_all(self._new)
        insert_all(turn for _conversation, turns in self._turns for turn in turns)
        for conversation, turns in self._turns:
            index_turns(conversation, turns)
            write.touched.append(conversation.id)

    def _add_turns(self, conversation: Conversation, line: ConversationLine, *, start: int) -> None:
        turns = []
        for position, given in enumerate(line.turns[start:], start):
            turn = Turn(conversation=conversation, position=position, **given.model_dump())
            if self._ground.erased.covers_key(turn.key(), stored_at=conversation.created_at):
                turn.text = turn.speaker = turn.ref = ""
            turns.append(turn)
        self._turns.append((conversation, turns))
        self._lengths[conversation.id] = len(line.turns)
