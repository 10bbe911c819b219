"""Writes a backlog in which the judge has something to find. Django must be set up first."""

import re

from benchmarks.speed.plan import AGENT, USER, WORKSPACE
from benchmarks.speed.texts import facts
from memoryhub.accounts import tokens
from memoryhub.core import access
from memoryhub.memories.remembering import remember_all
from memoryhub.models import Workspace
from memoryhub.schemas import MemoryDraft

CORRECTIONS = 0.1


def write(start: int, count: int) -> None:
    """The last few move earlier ones to another town, so that most conflicts reach from one batch into another."""
    texts = [fact.text for fact in facts(start + count, start)]
    moved = [new for text in texts if (new := re.sub(r" in [A-Z]\w+", " in Quillhaven", text, count=1)) != text]
    corrections = moved[:: round(1 / CORRECTIONS)]
    operator = access.operator_of(Workspace.objects.get(slug=WORKSPACE))
    agent = access.actor_for_token(tokens.create_agent_token(AGENT, actor=operator))
    drafts = [MemoryDraft(text=text, user_id=USER) for text in texts[: count - len(corrections)] + corrections]
    remember_all(drafts, actor=agent)
