"""Conversations that are older than the workspace wants to keep."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memoryhub.core.paging import in_chunks
from memoryhub.errors import Invalid
from memoryhub.memories.conversations import put_in_trash
from memoryhub.memories.writing import Write
from memoryhub.models import Conversation, Proposal, ProposalConversation, Turn, Workspace
from memoryhub.proposals import APPROVE, REJECT, Finding
from memoryhub.review.kinds.base import Housekeeper
from memoryhub.review.survey import Survey
from memoryhub.schemas import Choice
from memoryhub.vocabulary import ProposalKind, ProposalStatus

PAST_RETENTION = "past_retention"
MOST_PER_PROPOSAL = 100


class Retention(Housekeeper):
    kind = ProposalKind.RETENTION

    def actions(self, proposal: Proposal) -> dict[str, str]:
        return {APPROVE: _("Delete"), REJECT: _("Keep")}

    def reason(self, proposal: Proposal) -> str:
        days = proposal.details["days"]
        message = ngettext(
            "These conversations ended over %(days)d day ago, and nothing important rests on them.",
            "These conversations ended over %(days)d days ago, and nothing important rests on them.",
            days,
        )
        return message % {"days": days}

    def outcome(self, proposal: Proposal) -> str:
        return _("They are deleted. Memories that came from them stay, marked “source deleted”.")

    def has_grounds(self, proposal: Proposal) -> bool:
        survey, ids = Survey(proposal.workspace), {conversation.id for conversation in proposal.conversations}
        return _overdue(survey).filter(pk__in=ids).count() == len(ids) and not ids & survey.needed_conversations

    def apply(self, write: Write, proposal: Proposal, choice: Choice) -> None:
        conversations = [one for one in proposal.conversations if one.id not in choice.spare]
        if not conversations:
            raise Invalid(_("Every conversation is spared. Keep them all instead."))
        put_in_trash(write, conversations)

    def find(self, survey: Survey) -> Iterator[Finding]:
        due = _overdue(survey).filter(~_offered(), created_at__lte=survey.now - survey.grace)
        by_user: defaultdict[str, list[Conversation]] = defaultdict(list)
        for chunk in in_chunks(due):
            for conversation in chunk:
                if conversation.id not in survey.needed_conversations:
                    by_user[conversation.user_id].append(conversation)
                    if len(by_user[conversation.user_id]) == MOST_PER_PROPOSAL:
                        yield self._finding(survey, by_user.pop(conversation.user_id))
        for conversations in by_user.values():
            yield self._finding(survey, conversations)

    def is_current(self, workspace: Workspace, finding: Finding) -> bool:
        free = Conversation.objects.filter(
            ~_offered(), pk__in=[one.pk for one in finding.conversations], deleted_at=None
        )
        return free.count() == len(finding.conversations)

    def _finding(self, survey: Survey, conversations: list[Conversation]) -> Finding:
        details = {"days": survey.policy.archive_days}
        return Finding(self.kind, PAST_RETENTION, [], details=details, conversations=conversations)


def _overdue(survey: Survey) -> QuerySet[Conversation]:
    if survey.policy.archive_days is None:
        return Conversation.objects.none()
    cutoff = survey.now - timedelta(days=survey.policy.archive_days)
    went_on = Exists(Turn.objects.filter(conversation=OuterRef("pk"), at__gt=cutoff))
    return survey.workspace.conversations.filter(~went_on, started_at__lte=cutoff, deleted_at=None)


def _offered() -> Exists:
    """It is on an open proposal, or a reviewer has kept it."""
    items = ProposalConversation.objects.filter(~Q(proposal__status=ProposalStatus.STALE), conversation=OuterRef("pk"))
    return Exists(items)
