"""Acts the story out, day by day, through the real actions."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from django.utils import timezone

from memoryhub.conflicts.comparing import compare_next
from memoryhub.core.access import Actor
from memoryhub.demo import story
from memoryhub.demo.clock import let_days_pass
from memoryhub.memories.conversations import archive_conversation
from memoryhub.memories.editing import edit_memory
from memoryhub.memories.recall import Recalled
from memoryhub.memories.remembering import remember
from memoryhub.memories.reporting import propose
from memoryhub.memories.signals import give_signal
from memoryhub.memories.usage import count_recalls, flush_recalls
from memoryhub.models import Conversation, Memory, Workspace
from memoryhub.review.decisions import decide
from memoryhub.review.inbox import proposals_about
from memoryhub.schemas import Choice, ConversationDraft, MemoryChanges, MemoryDraft, ProposalDraft, SignalDraft
from memoryhub.vocabulary import ActorKind, Role, SignalKind


class Telling:
    """A day is named by how many days ago it was."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._conversations: dict[str, Conversation] = {}
        self._memories: dict[str, Memory] = {}

    def tell(self) -> None:
        for name in {line.by for line in story.LINES} - {story.LEAD}:
            self._workspace.agents.get_or_create(name=name)
        for day, next_day in pairwise([*_eventful_days(), 0]):
            self._live_through(day)
            let_days_pass(self._workspace, day - next_day)

    def _live_through(self, day: int) -> None:
        for name, talk in story.CONVERSATIONS.items():
            if _stored_on(talk) == day:
                self._archive(name, talk)
        for line in story.LINES:
            if _stored_on(line) == day:
                self._remember(line)
            if _stored_on(line) >= day:
                self._follow_up(line, day)
        flush_recalls()
        # Loading the models would hold up the start. The workers have the judge read it all afterwards.
        while compare_next(self._workspace, ahead_of_judge=True):
            pass

    def _archive(self, name: str, talk: story.Talk) -> None:
        start = _first_seen(talk) - timedelta(minutes=len(talk.turns))
        turns: list[Any] = [
            {"speaker": speaker, "text": text, "at": start + timedelta(minutes=number)}
            for number, (speaker, text) in enumerate(talk.turns)
        ]
        draft = ConversationDraft(ref=name, title=talk.title, turns=turns)
        self._conversations[name] = archive_conversation(draft, actor=self._actor(story.ASSISTANT))

    def _remember(self, line: story.Line) -> None:
        fields = {**line.fields, "observed_at": _first_seen(line)}
        if line.conversation:
            fields["conversation_id"] = self._conversations[line.conversation].id
        if line.derived_from:
            fields["lesson"] = {"derived_from": [self._memories[line.derived_from].id]}
        writer = self._actor(line.by)
        memory = self._memories[line.text] = remember(MemoryDraft(text=line.text, **fields), actor=writer).memory
        if line.contradicts:
            pair = [self._memories[line.contradicts].id, memory.id]
            propose(ProposalDraft(kind="conflict", memory_ids=pair, reason=story.NEWER), actor=writer)

    def _follow_up(self, line: story.Line, day: int) -> None:
        memory, lead, assistant = self._memories[line.text], self._actor(story.LEAD), self._actor(story.ASSISTANT)
        if text := line.corrections.get(day):
            changes = MemoryChanges(version=memory.version, text=text, note=line.why)
            self._memories[line.text] = edit_memory(memory.id, changes, actor=lead).memory
        if kind := line.signals.get(day):
            occasion = f"journal/day-{story.FIRST_DAY - day}" if kind == SignalKind.REFLECTED else ""
            giver = lead if kind in (SignalKind.CONFIRMED, SignalKind.MATTERS) else assistant
            give_signal(memory.id, SignalDraft(kind=kind, source_ref=occasion, note=line.why), actor=giver)
        if line.decided and line.decided[0] == day:
            [proposal], action = proposals_about(lead, memory), line.decided[1]
            decide(proposal.id, Choice(action=action, keep=memory.id if action == "keep" else None), actor=lead)
        count_recalls(assistant, [Recalled(memory, score=1)] * line.recalls)

    def _actor(self, name: str) -> Actor:
        agent = Actor(kind=ActorKind.AGENT, name=name, workspace=self._workspace)
        return replace(agent, kind=ActorKind.MEMBER, role=Role.REVIEWER) if name == story.LEAD else agent


def _eventful_days() -> list[int]:
    days = {_stored_on(talk) for talk in story.CONVERSATIONS.values()}
    for line in story.LINES:
        days.update([_stored_on(line)], line.signals, line.corrections, line.decided[:1] if line.decided else ())
    return sorted(days, reverse=True)


def _stored_on(told: story.Line | story.Talk) -> int:
    return min(told.days_ago, story.FIRST_DAY)


def _first_seen(told: story.Line | story.Talk) -> datetime:
    """By the clock of the day on which it is stored."""
    return timezone.now() - timedelta(days=told.days_ago - _stored_on(told))
