"""What people read for each stored word. As callables, they stay out of migrations."""

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from memoryhub.vocabulary import (
    ActorKind,
    Event,
    Kind,
    ProposalKind,
    ProposalStatus,
    Role,
    SignalKind,
    Source,
    Stage,
    Stance,
    Status,
    Tier,
)

Labels = dict[str, str]


def roles() -> Labels:
    return {Role.VIEWER: _("Viewer"), Role.REVIEWER: _("Reviewer"), Role.ADMIN: _("Admin")}


def actor_kinds() -> Labels:
    return {ActorKind.AGENT: _("Agent"), ActorKind.MEMBER: _("Member"), ActorKind.SYSTEM: _("System")}


def kinds() -> Labels:
    return {
        Kind.FACT: _("Fact"),
        Kind.PREFERENCE: _("Preference"),
        Kind.LESSON: _("Lesson"),
        Kind.QUESTION: _("Question"),
    }


def tiers() -> Labels:
    return {Tier.FACT: _("Fact"), Tier.IDENTITY: _("Identity"), Tier.ARCHIVE: _("Archive")}


def stages() -> Labels:
    return {Stage.TRACE: _("Trace"), Stage.REFLECTION: _("Reflection"), Stage.EXPERIENCE: _("Experience")}


def sources() -> Labels:
    return {
        Source.CONFIRMED: _("Confirmed by a person"),
        Source.STATED: _("Stated by the user"),
        Source.TOOL: _("From a tool"),
        Source.DOCUMENT: _("From a document"),
        Source.INFERRED: _("Inferred"),
    }


def statuses() -> Labels:
    return {
        Status.ACTIVE: _("Active"),
        Status.PENDING: _("Pending"),
        Status.DISABLED: _("Disabled"),
        Status.EXPIRED: _("Expired"),
        Status.MERGED: _("Merged"),
        Status.SUPERSEDED: _("Superseded"),
        Status.DEMOTED: _("Demoted"),
        Status.REJECTED: _("Rejected"),
        Status.DELETED: _("Deleted"),
    }


def stances() -> Labels:
    return {
        Stance.CONFIRMED: _("Confirmed"),
        Stance.LIKELY: _("Likely"),
        Stance.UNVERIFIED: _("Unverified"),
        Stance.DISPUTED: _("Disputed"),
    }


def signal_kinds() -> Labels:
    return {
        SignalKind.CORROBORATED: _("Corroborated"),
        SignalKind.CONTRADICTED: _("Contradicted"),
        SignalKind.CONFIRMED: _("Confirmed as true"),
        SignalKind.MATTERS: _("Marked as mattering"),
        SignalKind.REFLECTED: _("Cited in reflection"),
        SignalKind.RELEASED: _("Marked as no longer mattering"),
        SignalKind.HELPED: _("Helped"),
        SignalKind.MISLED: _("Misled"),
        SignalKind.ECHOED: _("Written back after a recall"),
    }


def proposal_kinds() -> Labels:
    """For settings and figures that go by kind. One proposal is known by its category."""
    return {
        ProposalKind.ADMIT: _("Held for review"),
        ProposalKind.QUESTION: _("New: questions"),
        ProposalKind.CONFLICT: _("Changed: conflicts"),
        ProposalKind.CHALLENGE: _("Changed: doubts"),
        ProposalKind.PROMOTE: _("Changed: into an identity"),
        ProposalKind.MERGE: pgettext("category", "Duplicate"),
        ProposalKind.EXPIRE: _("Clean-up: out of date"),
        ProposalKind.PRUNE: _("Clean-up: noise"),
        ProposalKind.DEMOTE: _("Clean-up: set aside"),
        ProposalKind.RETENTION: _("Clean-up: old conversations"),
        ProposalKind.REMOVAL: _("Clean-up: asked for"),
    }


def proposal_statuses() -> Labels:
    return {
        ProposalStatus.OPEN: _("Open"),
        ProposalStatus.APPLIED: _("Applied"),
        ProposalStatus.REJECTED: _("Rejected"),
        ProposalStatus.STALE: _("Outdated"),
    }


def events() -> Labels:
    return {
        Event.MEMORY_CREATED: _("Written"),
        Event.MEMORY_EDITED: _("Edited"),
        Event.MEMORY_DELETED: _("Deleted"),
        Event.MEMORY_ERASED: _("Erased"),
        Event.MEMORY_EXPIRED: _("Expired"),
        Event.MEMORY_MERGED: _("Merged"),
        Event.MEMORY_REPLACED: _("Replaced"),
        Event.PROPOSAL_MADE: _("Proposed"),
        Event.MEMORY_ROLLED_BACK: _("Rolled back"),
        Event.SECRET_OVERRULED: _("Secret scanner overruled"),
        Event.SOURCE_WITHDRAWN: _("Source withdrawn"),
        Event.MEMORY_REWOUND: _("Rolled back to a moment"),
        Event.MEMORY_SIGNALLED: _("Signal given"),
        Event.CONVERSATION_ARCHIVED: _("Conversation archived"),
        Event.CONVERSATION_DELETED: _("Conversation deleted"),
        Event.CONVERSATION_ERASED: _("Conversation erased"),
        Event.DRAFTS_REQUESTED: _("Drafts requested"),
        Event.NOTICE_DISMISSED: _("Notice dismissed"),
        Event.PROPOSAL_DECIDED: _("Decided in review"),
        Event.CHANGE_UNDONE: _("Undone"),
        Event.WORKSPACE_CREATED: _("Workspace created"),
        Event.POLICY_CHANGED: _("Policy changed"),
        Event.MEMBER_ADDED: _("Member added"),
        Event.TOKEN_CREATED: _("Token created"),
        Event.TOKEN_REVOKED: _("Token revoked"),
        Event.OWNER_CREATED: _("Owner created"),
        Event.BACKUP_CREATED: _("Backup made"),
        Event.BACKUP_RESTORED: _("Backup restored"),
        Event.BACKUP_REWRITTEN: _("Backup rewritten without what was erased"),
        Event.BACKUP_PLAN_CHANGED: _("Backup schedule changed"),
        Event.BACKUP_FALL_ACCEPTED: _("Fall in the counts accepted"),
        Event.BACKUP_DOWNLOADED: _("Backup downloaded"),
        Event.BACKUP_UPLOADED: _("Backup uploaded"),
        Event.BACKUP_FOLDER_CHANGED: _("Folder for copies changed"),
        Event.BACKUP_KEY_SAVED: _("Backup key saved"),
        Event.BACKUP_KEY_REPLACED: _("Backup key replaced"),
        Event.BACKUP_ENCRYPTION_DECLINED: _("Encryption declined"),
        Event.LEDGER_DOWNLOADED: _("Ledger of erasures downloaded"),
        Event.MEMORY_RESTORED: _("Restored from a backup"),
        Event.USER_ERASED: _("User erased"),
        Event.TRASH_EMPTIED: _("Emptied from the trash"),
        Event.PROPOSAL_ASSIGNED: _("Proposal assigned"),
        Event.PROPOSAL_SNOOZED: _("Proposal snoozed"),
        Event.PROPOSAL_COMMENTED: _("Proposal commented on"),
        Event.MEMBER_INVITED: _("Invitation made"),
        Event.INVITATION_REVOKED: _("Invitation withdrawn"),
        Event.MEMBER_ROLE_CHANGED: _("Role changed"),
        Event.MEMBER_REMOVED: _("Member removed"),
        Event.PASSWORD_RESET: _("Password reset"),
        Event.PASSWORD_CHANGED: _("Password changed"),
        Event.EMAIL_CHANGED: _("Email address changed"),
        Event.TWO_FACTOR_ADDED: _("Two-factor sign-in added"),
        Event.TWO_FACTOR_REMOVED: _("Two-factor sign-in removed"),
        Event.RECOVERY_CODES_REPLACED: _("Recovery codes replaced"),
        Event.SINGLE_SIGN_ON_CONNECTED: _("Single sign-on connected"),
        Event.SINGLE_SIGN_ON_DISCONNECTED: _("Single sign-on disconnected"),
        Event.TOKEN_PINNED: _("Token pinned"),
        Event.TOKEN_ROTATED: _("Token rotated"),
        Event.AUDIT_EXPORTED: _("Audit log exported"),
        Event.WEBHOOK_CHANGED: _("Webhook changed"),
        Event.WORKSPACE_RENAMED: _("Workspace renamed"),
        Event.MEMORY_IMPORTED: _("Imported"),
        Event.IMPORT_UNDONE: _("Import undone"),
        Event.MEMORY_EXPORTED: _("Memories exported"),
        Event.SPOT_CHECK_ACCEPTED: _("Accepted in a spot check"),
        Event.SPOT_CHECK_REJECTED: _("Rejected in a spot check"),
    }


def actor_in_words(kind: str, name: str) -> str:
    """People and agents keep their names. The system's own are words, and so are translated."""
    systems = {
        "autopilot": pgettext("actor", "autopilot"),
        "command line": pgettext("actor", "command line"),
        "expiry": pgettext("actor", "expiry"),
        "first-run link": pgettext("actor", "first-run link"),
        "import": pgettext("actor", "import"),
        "ledger of erasures": pgettext("actor", "ledger of erasures"),
        "restore": pgettext("actor", "restore"),
        "schedule": pgettext("actor", "schedule"),
    }
    return systems.get(name, name) if kind == ActorKind.SYSTEM else name
