"""The words that every layer shares. Their values are stored and public: add, never rename."""

from collections.abc import Callable
from enum import StrEnum, auto

LANGGRAPH_SCHEME = "langgraph:"
"""What the addresses of a LangGraph store's items begin with."""
UNNAMED_USER = "mem0:unnamed"
"""The owner of what was said in a chat that named no user. Only a filter for its agent, app or run reaches it."""


def gettext_noop(message: str) -> str:
    """Marks a message for the catalogues, without Django. Whoever shows it translates it."""
    return message


translator: Callable[[str], str] = gettext_noop
"""Django's, once Django has started."""


def gettext(message: str) -> str:
    """Translates a message in code that must also run without Django."""
    return translator(message)


class Role(StrEnum):
    VIEWER = auto()
    REVIEWER = auto()
    ADMIN = auto()


class ActorKind(StrEnum):
    AGENT = auto()
    MEMBER = auto()
    SYSTEM = auto()


class Kind(StrEnum):
    FACT = auto()
    PREFERENCE = auto()
    LESSON = auto()
    QUESTION = auto()


class Tier(StrEnum):
    IDENTITY = auto()
    FACT = auto()
    ARCHIVE = auto()


class Stage(StrEnum):
    """How far a lesson has been generalised."""

    TRACE = auto()
    REFLECTION = auto()
    EXPERIENCE = auto()


class Source(StrEnum):
    """Most trusted first."""

    CONFIRMED = auto()
    STATED = auto()
    TOOL = auto()
    DOCUMENT = auto()
    INFERRED = auto()


class Status(StrEnum):
    PENDING = auto()
    ACTIVE = auto()
    DISABLED = auto()
    EXPIRED = auto()
    MERGED = auto()
    SUPERSEDED = auto()
    DEMOTED = auto()
    REJECTED = auto()
    DELETED = auto()


# These lapse at `expires_at`, and no two of them may say the same thing in the same scope.
LIVE_STATUSES = (Status.PENDING, Status.ACTIVE, Status.DEMOTED)


class Stance(StrEnum):
    CONFIRMED = auto()
    LIKELY = auto()
    UNVERIFIED = auto()
    DISPUTED = auto()


class SignalKind(StrEnum):
    CORROBORATED = auto()
    CONTRADICTED = auto()
    CONFIRMED = auto()
    MATTERS = auto()
    REFLECTED = auto()
    RELEASED = auto()
    HELPED = auto()
    MISLED = auto()
    ECHOED = auto()
    """Set by the server: a source that is noted, but only repeated what had just been recalled."""


TRUST_SIGNALS = (SignalKind.CORROBORATED, SignalKind.CONTRADICTED, SignalKind.CONFIRMED)
# These open a challenge.
COUNTER_SIGNALS = (SignalKind.MISLED, SignalKind.CONTRADICTED)
IMPORTANCE_SIGNALS = (SignalKind.MATTERS, SignalKind.REFLECTED, SignalKind.RELEASED)


class ProposalKind(StrEnum):
    ADMIT = auto()
    MERGE = auto()
    CONFLICT = auto()
    EXPIRE = auto()
    PRUNE = auto()
    DEMOTE = auto()
    PROMOTE = auto()
    CHALLENGE = auto()
    QUESTION = auto()
    RETENTION = auto()
    REMOVAL = auto()


class ProposalStatus(StrEnum):
    OPEN = auto()
    APPLIED = auto()
    REJECTED = auto()
    STALE = auto()


class Event(StrEnum):
    """What an audit entry or a version records."""

    MEMORY_CREATED = "memory.created"
    MEMORY_EDITED = "memory.edited"
    MEMORY_DELETED = "memory.deleted"
    MEMORY_ERASED = "memory.erased"
    MEMORY_EXPIRED = "memory.expired"
    MEMORY_MERGED = "memory.merged"
    MEMORY_REPLACED = "memory.replaced"
    MEMORY_ROLLED_BACK = "memory.rolled_back"
    SECRET_OVERRULED = "secret.overruled"
    MEMORY_REWOUND = "memory.rewound"
    MEMORY_SIGNALLED = "memory.signalled"
    CONVERSATION_ARCHIVED = "conversation.archived"
    CONVERSATION_DELETED = "conversation.deleted"
    CONVERSATION_ERASED = "conversation.erased"
    DRAFTS_REQUESTED = "conversation.drafts_requested"
    NOTICE_DISMISSED = "notice.dismissed"
    PROPOSAL_MADE = "proposal.made"
    PROPOSAL_DECIDED = "proposal.decided"
    CHANGE_UNDONE = "change.undone"
    WORKSPACE_CREATED = "workspace.created"
    POLICY_CHANGED = "policy.changed"
    MEMBER_ADDED = "member.added"
    TOKEN_CREATED = "token.created"
    TOKEN_REVOKED = "token.revoked"
    OWNER_CREATED = "owner.created"
    BACKUP_CREATED = "backup.created"
    BACKUP_RESTORED = "backup.restored"
    BACKUP_REWRITTEN = "backup.rewritten"
    BACKUP_PLAN_CHANGED = "backup.plan_changed"
    BACKUP_FALL_ACCEPTED = "backup.fall_accepted"
    BACKUP_DOWNLOADED = "backup.downloaded"
    BACKUP_UPLOADED = "backup.uploaded"
    BACKUP_FOLDER_CHANGED = "backup.folder_changed"
    BACKUP_KEY_SAVED = "backup.key_saved"
    BACKUP_KEY_REPLACED = "backup.key_replaced"
    BACKUP_ENCRYPTION_DECLINED = "backup.encryption_declined"
    LEDGER_DOWNLOADED = "ledger.downloaded"
    MEMORY_RESTORED = "memory.restored"
    USER_ERASED = "user.erased"
    TRASH_EMPTIED = "trash.emptied"
    PROPOSAL_ASSIGNED = "proposal.assigned"
    PROPOSAL_SNOOZED = "proposal.snoozed"
    PROPOSAL_COMMENTED = "proposal.commented"
    MEMBER_INVITED = "member.invited"
    INVITATION_REVOKED = "invitation.revoked"
    MEMBER_ROLE_CHANGED = "member.role_changed"
    MEMBER_REMOVED = "member.removed"
    PASSWORD_RESET = "account.password_reset"
    PASSWORD_CHANGED = "account.password_changed"
    EMAIL_CHANGED = "account.email_changed"
    TWO_FACTOR_ADDED = "account.two_factor_added"
    TWO_FACTOR_REMOVED = "account.two_factor_removed"
    RECOVERY_CODES_REPLACED = "account.recovery_codes_replaced"
    SINGLE_SIGN_ON_CONNECTED = "account.single_sign_on_connected"
    SINGLE_SIGN_ON_DISCONNECTED = "account.single_sign_on_disconnected"
    TOKEN_PINNED = "token.pinned"
    TOKEN_ROTATED = "token.rotated"
    AUDIT_EXPORTED = "audit.exported"
    WEBHOOK_CHANGED = "webhook.changed"
    WORKSPACE_RENAMED = "workspace.renamed"
    MEMORY_IMPORTED = "memory.imported"
    IMPORT_UNDONE = "import.undone"
    MEMORY_EXPORTED = "memory.exported"
    SOURCE_WITHDRAWN = "source.withdrawn"
    SPOT_CHECK_ACCEPTED = "spot_check.accepted"
    SPOT_CHECK_REJECTED = "spot_check.rejected"


class Lane(StrEnum):
    """Lanes drain side by side, so that hours of judging never delay a backup."""

    BACKUP = auto()
    BULK = auto()
    DRAFT = auto()
    IMPORT = auto()
    INDEX = auto()
    JUDGE = auto()
    OUTBOX = auto()
    RULES = auto()
    UPKEEP = auto()


class JobKind(StrEnum):
    AUTOPILOT = auto()
    BACKUP = auto()
    BULK = auto()
    COMPARE = auto()
    DELIVER = auto()
    DRAFT = auto()
    DRILL = auto()
    EMBED = auto()
    HOUSEKEEPING = auto()
    IMPORT = auto()
    JUDGE = auto()
    MODELS = auto()
    NOTIFY = auto()
    RESTORE = auto()
    REWRITE = auto()
    SCRUB = auto()
    TIDY = auto()
    WITHDRAW = auto()


class Method(StrEnum):
    """How a conflict or a duplicate was found. It is its proposal's `rule`."""

    JUDGE = auto()
    CHAT = auto()
    WORDING = auto()
    RETURNED = auto()
    REPLACES = auto()
    PROPOSED = auto()


# An agent or a person raised these. No judge or setting withdraws one, and autopilot approves none.
RAISED_BY_HAND = (Method.REPLACES, Method.PROPOSED)
