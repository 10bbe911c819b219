"""What callers may send. Every entry point parses into these, so one set of checks holds at all of them."""

from memoryhub.schemas.administration import RewindTarget, UserErasure
from memoryhub.schemas.base import describe_errors, parse
from memoryhub.schemas.conversations import ConversationDraft, TurnDraft
from memoryhub.schemas.memories import (
    LessonDetails,
    MemoryChanges,
    MemoryDraft,
    MemoryFilter,
    QuestionDetails,
    SignalDraft,
)
from memoryhub.schemas.recall import ContextQuery, RecallQuery
from memoryhub.schemas.review import BatchDraft, BulkAction, Choice, ProposalDraft

__all__ = [
    "BatchDraft",
    "BulkAction",
    "Choice",
    "ContextQuery",
    "ConversationDraft",
    "LessonDetails",
    "MemoryChanges",
    "MemoryDraft",
    "MemoryFilter",
    "ProposalDraft",
    "QuestionDetails",
    "RecallQuery",
    "RewindTarget",
    "SignalDraft",
    "TurnDraft",
    "UserErasure",
    "describe_errors",
    "parse",
]
