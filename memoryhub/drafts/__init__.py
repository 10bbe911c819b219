"""What callers may send. Every door parses into these, so one set of checks holds at all of them."""

from memoryhub.drafts.base import describe_errors, parse
from memoryhub.drafts.batches import BatchDraft, BulkAction
from memoryhub.drafts.conversations import ConversationDraft, TurnDraft
from memoryhub.drafts.decisions import Choice
from memoryhub.drafts.details import LessonDetails, QuestionDetails
from memoryhub.drafts.erasing import UserErasure
from memoryhub.drafts.inbox import InboxFilter
from memoryhub.drafts.memories import MemoryChanges, MemoryDraft, MemoryFilter, SignalDraft
from memoryhub.drafts.recall import ContextQuery, RecallQuery
from memoryhub.drafts.rewinding import RewindTarget

__all__ = [
    "BatchDraft",
    "BulkAction",
    "Choice",
    "ContextQuery",
    "ConversationDraft",
    "InboxFilter",
    "LessonDetails",
    "MemoryChanges",
    "MemoryDraft",
    "MemoryFilter",
    "QuestionDetails",
    "RecallQuery",
    "RewindTarget",
    "SignalDraft",
    "TurnDraft",
    "UserErasure",
    "describe_errors",
    "parse",
]
