"""An entry is stored as a code, and put into the reader's language when it is shown."""

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

from memoryhub.models import AuditEntry, labels
from memoryhub.vocabulary import Event

SENTENCES = {
    Event.MEMORY_CREATED: ngettext_lazy("%(actor)s wrote a memory.", "%(actor)s wrote memories.", "count"),
    Event.MEMORY_EDITED: ngettext_lazy("%(actor)s edited a memory.", "%(actor)s edited memories.", "count"),
    Event.MEMORY_DELETED: ngettext_lazy("%(actor)s deleted a memory.", "%(actor)s deleted memories.", "count"),
    Event.MEMORY_EXPIRED: _("%(actor)s marked a memory as expired."),
    Event.MEMORY_ERASED: _("%(actor)s erased a memory for good."),
    Event.MEMORY_MERGED: _("%(actor)s merged memories."),
    Event.MEMORY_ROLLED_BACK: _("%(actor)s rolled a memory back to an earlier version."),
    Event.SECRET_OVERRULED: _("%(actor)s said that what looked like a secret is none, and stored it."),
    Event.MEMORY_REWOUND: _("%(actor)s rolled memories back to an earlier moment."),
    Event.SOURCE_WITHDRAWN: _("%(actor)s withdrew a source."),
    Event.MEMORY_SIGNALLED: _("%(actor)s gave a signal about a memory."),
    Event.MEMORY_RESTORED: _("%(actor)s restored a memory from a backup."),
    Event.MEMORY_IMPORTED: _("%(actor)s imported from a file."),
    Event.IMPORT_UNDONE: _("%(actor)s undid an import."),
    Event.MEMORY_EXPORTED: _("%(actor)s exported memories."),
    Event.CONVERSATION_ARCHIVED: _("%(actor)s archived a conversation."),
    Event.CONVERSATION_DELETED: _("%(actor)s deleted a conversation."),
    Event.CONVERSATION_ERASED: _("%(actor)s erased a conversation for good."),
    Event.DRAFTS_REQUESTED: _("%(actor)s asked for memories to be drafted from a conversation."),
    Event.USER_ERASED: _("%(actor)s erased everything about a user."),
    Event.TRASH_EMPTIED: _("%(actor)s emptied the trash."),
    Event.NOTICE_DISMISSED: _("%(actor)s dismissed a notice."),
    Event.PROPOSAL_DECIDED: _("%(actor)s decided a proposal."),
    Event.PROPOSAL_ASSIGNED: _("%(actor)s changed who a proposal is assigned to."),
    Event.PROPOSAL_SNOOZED: _("%(actor)s snoozed or woke a proposal."),
    Event.PROPOSAL_COMMENTED: _("%(actor)s commented on a proposal."),
    Event.CHANGE_UNDONE: _("%(actor)s undid a change."),
    Event.WORKSPACE_CREATED: _("%(actor)s created the workspace."),
    Event.WORKSPACE_RENAMED: _("%(actor)s renamed the workspace."),
    Event.POLICY_CHANGED: _("%(actor)s changed the policy."),
    Event.WEBHOOK_CHANGED: _("%(actor)s changed the webhook."),
    Event.MEMBER_INVITED: _("%(actor)s made an invitation."),
    Event.INVITATION_REVOKED: _("%(actor)s withdrew an invitation."),
    Event.MEMBER_ADDED: _("%(actor)s added a member."),
    Event.MEMBER_ROLE_CHANGED: _("%(actor)s changed a member's role."),
    Event.MEMBER_REMOVED: _("%(actor)s removed a member."),
    Event.PASSWORD_RESET: _("%(actor)s reset a password."),
    Event.TWO_FACTOR_REMOVED: _("%(actor)s removed two-factor sign-in from an account."),
    Event.PASSWORD_CHANGED: _("%(actor)s changed their password."),
    Event.EMAIL_CHANGED: _("%(actor)s changed their email address."),
    Event.TWO_FACTOR_ADDED: _("%(actor)s turned on two-factor sign-in."),
    Event.RECOVERY_CODES_REPLACED: _("%(actor)s replaced their recovery codes."),
    Event.SINGLE_SIGN_ON_CONNECTED: _("%(actor)s connected single sign-on."),
    Event.SINGLE_SIGN_ON_DISCONNECTED: _("%(actor)s disconnected single sign-on."),
    Event.OWNER_CREATED: _("%(actor)s became the installation's owner."),
    Event.TOKEN_CREATED: _("%(actor)s created a token."),
    Event.TOKEN_PINNED: _("%(actor)s changed a token's pins."),
    Event.TOKEN_ROTATED: _("%(actor)s replaced a token with a new one."),
    Event.TOKEN_REVOKED: _("%(actor)s revoked a token."),
    Event.AUDIT_EXPORTED: _("%(actor)s exported the audit log."),
    Event.BACKUP_CREATED: _("%(actor)s made a backup."),
    Event.BACKUP_RESTORED: _("%(actor)s restored a backup."),
    Event.BACKUP_REWRITTEN: _("%(actor)s rewrote a backup without what was erased."),
    Event.BACKUP_PLAN_CHANGED: _("%(actor)s changed the backup schedule."),
    Event.BACKUP_FALL_ACCEPTED: _("%(actor)s accepted a fall in the backups' counts."),
}


def sentence_of(entry: AuditEntry, *, actor_url: str) -> SafeString:
    words = escape(SENTENCES[Event(entry.event)] % {"actor": "{actor}", "count": len(entry.ids)})
    name = labels.actor_in_words(entry.actor_kind, entry.actor_name)
    actor = format_html('<a href="{}"><bdi>{}</bdi></a>', actor_url, name)
    return format_html(words, actor=actor)
