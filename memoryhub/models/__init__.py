"""Tables and constraints. Workflow lives in `actions`."""

from memoryhub.models.accounts import Agent, Invitation, Membership, SetupLink, Token, User
from memoryhub.models.backups import Backup, BackupCheck, BackupPlan
from memoryhub.models.batches import Batch
from memoryhub.models.census import AuditMention, Census
from memoryhub.models.conversations import Conversation, Turn
from memoryhub.models.erasures import Erasure
from memoryhub.models.history import AuditEntry, Changeset
from memoryhub.models.imports import Import, Imprint
from memoryhub.models.jobs import Job
from memoryhub.models.judgements import Judgement
from memoryhub.models.memories import Memory, Version
from memoryhub.models.model_reports import ModelReport
from memoryhub.models.notices import Notice
from memoryhub.models.notifications import Delivery, Webhook
from memoryhub.models.proposals import Decision, Proposal, ProposalConversation, ProposalItem
from memoryhub.models.recalls import RecallTally
from memoryhub.models.receipts import Receipt
from memoryhub.models.restores import Restore
from memoryhub.models.search import Embedding, SearchEntry
from memoryhub.models.signals import Signal
from memoryhub.models.triage import Comment, Presence
from memoryhub.models.withdrawals import Withdrawal, WithdrawnClaim
from memoryhub.models.workspaces import Workspace

__all__ = [
    "Agent",
    "AuditEntry",
    "AuditMention",
    "Backup",
    "BackupCheck",
    "BackupPlan",
    "Batch",
    "Census",
    "Changeset",
    "Comment",
    "Conversation",
    "Decision",
    "Delivery",
    "Embedding",
    "Erasure",
    "Import",
    "Imprint",
    "Invitation",
    "Job",
    "Judgement",
    "Membership",
    "Memory",
    "ModelReport",
    "Notice",
    "Presence",
    "Proposal",
    "ProposalConversation",
    "ProposalItem",
    "RecallTally",
    "Receipt",
    "Restore",
    "SearchEntry",
    "SetupLink",
    "Signal",
    "Token",
    "Turn",
    "User",
    "Version",
    "Webhook",
    "Withdrawal",
    "WithdrawnClaim",
    "Workspace",
]
