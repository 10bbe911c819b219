"""Tables and constraints. Workflow lives with each feature."""

from memoryhub.models.accounts import Agent, Invitation, Membership, SetupLink, Token, User
from memoryhub.models.backups import Backup, BackupCheck, BackupCopy, BackupPlan
from memoryhub.models.conversations import Conversation, Turn
from memoryhub.models.history import AuditEntry, Changeset
from memoryhub.models.imports import Import, Imprint
from memoryhub.models.jobs import Job, ModelReport, Receipt
from memoryhub.models.lines import FileLine
from memoryhub.models.memories import Memory, Version
from memoryhub.models.notifications import Delivery, Webhook
from memoryhub.models.proposals import Batch, Comment, Decision, Presence, Proposal, ProposalConversation, ProposalItem
from memoryhub.models.reports import AuditMention, Census, Notice
from memoryhub.models.restores import Restore
from memoryhub.models.search import Embedding, Judgement, SearchEntry, UnsurePair
from memoryhub.models.signals import RecallTally, Signal
from memoryhub.models.withdrawals import Erasure, Withdrawal, WithdrawnClaim
from memoryhub.models.workspaces import Workspace

__all__ = [
    "Agent",
    "AuditEntry",
    "AuditMention",
    "Backup",
    "BackupCheck",
    "BackupCopy",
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
    "FileLine",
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
    "UnsurePair",
    "User",
    "Version",
    "Webhook",
    "Withdrawal",
    "WithdrawnClaim",
    "Workspace",
]
