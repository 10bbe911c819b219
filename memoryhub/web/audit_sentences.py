"""What an audit entry says, in words."""

from typing import cast

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext_lazy

from memoryhub.models import AuditEntry, labels
from memoryhub.vocabulary import ActorKind, Event

ERASURES = (Event.MEMORY_ERASED, Event.CONVERSATION_ERASED, Event.USER_ERASED)
SENTENCES = {
    Event.MEMORY_CREATED: ngettext_lazy("%(actor)s wrote a memory.", "%(actor)s wrote memories.", "count"),
    Event.MEMORY_EDITED: ngettext_lazy("%(actor)s edited a memory.", "%(actor)s edited memories.", "count"),
    Event.MEMORY_DELETED: ngettext_lazy("%(actor)s deleted a memory.", "%(actor)s deleted memories.", "count"),
    Event.MEMORY_EXPIRED: gettext_lazy("%(actor)s marked a memory as expired."),
    Event.MEMORY_ERASED: gettext_lazy("%(actor)s erased a memory for good."),
    Event.MEMORY_MERGED: gettext_lazy("%(actor)s merged memories."),
    Event.MEMORY_REPLACED: gettext_lazy("%(actor)s replaced a memory with a newer one."),
    Event.PROPOSAL_MADE: gettext_lazy("%(actor)s made a proposal."),
    Event.MEMORY_ROLLED_BACK: gettext_lazy("%(actor)s rolled a memory back to an earlier version."),
    Event.SECRET_OVERRULED: gettext_lazy("%(actor)s said that what looked like a secret is none, and stored it."),
    Event.MEMORY_REWOUND: gettext_lazy("%(actor)s rolled memories back to an earlier moment."),
    Event.SOURCE_WITHDRAWN: gettext_lazy("%(actor)s withdrew a source."),
    Event.MEMORY_SIGNALLED: gettext_lazy("%(actor)s gave a signal about a memory."),
    Event.MEMORY_RESTORED: gettext_lazy("%(actor)s restored a memory from a backup."),
    Event.MEMORY_IMPORTED: gettext_lazy("%(actor)s imported from a file."),
    Event.IMPORT_UNDONE: gettext_lazy("%(actor)s undid an import."),
    Event.MEMORY_EXPORTED: gettext_lazy("%(actor)s exported memories."),
    Event.CONVERSATION_ARCHIVED: gettext_lazy("%(actor)s archived a conversation."),
    Event.CONVERSATION_DELETED: gettext_lazy("%(actor)s deleted a conversation."),
    Event.CONVERSATION_ERASED: gettext_lazy("%(actor)s erased a conversation for good."),
    Event.DRAFTS_REQUESTED: gettext_lazy("%(actor)s asked for memories to be drafted from a conversation."),
    Event.USER_ERASED: gettext_lazy("%(actor)s erased everything about a user."),
    Event.TRASH_EMPTIED: gettext_lazy("%(actor)s emptied the trash."),
    Event.NOTICE_DISMISSED: gettext_lazy("%(actor)s dismissed a notice."),
    Event.PROPOSAL_DECIDED: gettext_lazy("%(actor)s decided a proposal."),
    Event.PROPOSAL_ASSIGNED: gettext_lazy("%(actor)s changed who a proposal is assigned to."),
    Event.PROPOSAL_SNOOZED: gettext_lazy("%(actor)s snoozed or woke a proposal."),
    Event.PROPOSAL_COMMENTED: gettext_lazy("%(actor)s commented on a proposal."),
    Event.SPOT_CHECK_ACCEPTED: gettext_lazy("%(actor)s accepted a memory in a spot check."),
    Event.SPOT_CHECK_REJECTED: gettext_lazy("%(actor)s rejected a memory in a spot check."),
    Event.CHANGE_UNDONE: gettext_lazy("%(actor)s undid a change."),
    Event.WORKSPACE_CREATED: gettext_lazy("%(actor)s created the workspace."),
    Event.WORKSPACE_RENAMED: gettext_lazy("%(actor)s renamed the workspace."),
    Event.POLICY_CHANGED: gettext_lazy("%(actor)s changed the policy."),
    Event.WEBHOOK_CHANGED: gettext_lazy("%(actor)s changed the webhook."),
    Event.MEMBER_INVITED: gettext_lazy("%(actor)s made an invitation."),
    Event.INVITATION_REVOKED: gettext_lazy("%(actor)s withdrew an invitation."),
    Event.MEMBER_ADDED: gettext_lazy("%(actor)s added a member."),
    Event.MEMBER_ROLE_CHANGED: gettext_lazy("%(actor)s changed a member's role."),
    Event.MEMBER_REMOVED: gettext_lazy("%(actor)s removed a member."),
    Event.PASSWORD_RESET: gettext_lazy("%(actor)s reset a password."),
    Event.TWO_FACTOR_REMOVED: gettext_lazy("%(actor)s removed two-factor sign-in from an account."),
    Event.PASSWORD_CHANGED: gettext_lazy("%(actor)s changed their password."),
    Event.EMAIL_CHANGED: gettext_lazy("%(actor)s changed their email address."),
    Event.TWO_FACTOR_ADDED: gettext_lazy("%(actor)s turned on two-factor sign-in."),
    Event.RECOVERY_CODES_REPLACED: gettext_lazy("%(actor)s replaced their recovery codes."),
    Event.SINGLE_SIGN_ON_CONNECTED: gettext_lazy("%(actor)s connected single sign-on."),
    Event.SINGLE_SIGN_ON_DISCONNECTED: gettext_lazy("%(actor)s disconnected single sign-on."),
    Event.OWNER_CREATED: gettext_lazy("%(actor)s became the installation's owner."),
    Event.TOKEN_CREATED: gettext_lazy("%(actor)s created a token."),
    Event.TOKEN_PINNED: gettext_lazy("%(actor)s changed a token's pins."),
    Event.TOKEN_ROTATED: gettext_lazy("%(actor)s replaced a token with a new one."),
    Event.TOKEN_REVOKED: gettext_lazy("%(actor)s revoked a token."),
    Event.AUDIT_EXPORTED: gettext_lazy("%(actor)s exported the audit log."),
    Event.BACKUP_CREATED: gettext_lazy("%(actor)s made a backup."),
    Event.BACKUP_RESTORED: gettext_lazy("%(actor)s restored a backup."),
    Event.BACKUP_REWRITTEN: gettext_lazy("%(actor)s rewrote a backup without what was erased."),
    Event.BACKUP_PLAN_CHANGED: gettext_lazy("%(actor)s changed the backup schedule."),
    Event.BACKUP_FALL_ACCEPTED: gettext_lazy("%(actor)s accepted a fall in the backups' counts."),
    Event.BACKUP_DOWNLOADED: gettext_lazy("%(actor)s downloaded a backup."),
    Event.BACKUP_UPLOADED: gettext_lazy("%(actor)s uploaded a backup."),
    Event.BACKUP_FOLDER_CHANGED: gettext_lazy("%(actor)s changed the folder for copies of the backups."),
    Event.BACKUP_KEY_SAVED: gettext_lazy("%(actor)s saved the backup key, and so chose encryption."),
    Event.BACKUP_KEY_REPLACED: gettext_lazy("%(actor)s made a new backup key."),
    Event.BACKUP_ENCRYPTION_DECLINED: gettext_lazy("%(actor)s declined to encrypt downloads and copies."),
    Event.LEDGER_DOWNLOADED: gettext_lazy("%(actor)s downloaded the ledger of erasures."),
}


def sentence_of(entry: AuditEntry, *, actor_url: str) -> SafeString:
    words = escape(_words_for(entry) % {"actor": "{actor}", "count": len(entry.ids)})
    name = labels.actor_in_words(entry.actor_kind, entry.actor_name)
    actor = format_html('<a href="{}"><bdi>{}</bdi></a>', actor_url, name)
    return format_html(words, actor=actor)


def _words_for(entry: AuditEntry) -> str:
    match entry.event, entry.ids:
        case Event.MEMBER_ADDED, [_membership, _name, _role, _invitation]:
            return _("%(actor)s accepted an invitation.")
        case event, _ids if event in ERASURES and entry.actor_kind == ActorKind.SYSTEM:
            return _("%(actor)s applied an earlier erasure to this data.")
    return cast(str, SENTENCES[Event(entry.event)])
