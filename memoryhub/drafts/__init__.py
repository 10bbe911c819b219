"""What callers may send. Every door parses into these, so one set of checks holds at all of them."""

from memoryhub.drafts.base import describe_errors, parse
from memoryhub.drafts.conversations import ConversationDraft, TurnDraft
from memoryhub.drafts.decisions import Choice
from memoryhub.drafts.memories import MemoryChanges, MemoryDraft, MemoryFilter, SignalDraft
from memoryhub.drafts.recall import RecallQuery

__all__ = [
    "Choice",
    "ConversationDraft",
    "MemoryChanges",
    "MemoryDraft",
    "MemoryFilter",
    "RecallQuery",
    "SignalDraft",
    "TurnDraft",
    "describe_errors",
    "parse",
]
