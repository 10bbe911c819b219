"""What there is to tell a person or a webhook: counts, times and codes, and never a memory's words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Max, Min, QuerySet
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memoryhub.backups.alarms import Alarm, backup_alarms
from memoryhub.core import access
from memoryhub.core.spans import span_since
from memoryhub.models import Delivery, Job, User, Webhook, Workspace
from memoryhub.models.categories import Category
from memoryhub.models.notifications import Recipient
from memoryhub.review.inbox import InboxFilter, waiting
from memoryhub.vocabulary import JobKind, Role

TIME_TO_CATCH_UP = timedelta(minutes=15)


@dataclass(frozen=True, kw_only=True)
class Waiting:
    workspace: Workspace
    by_kind: dict[str, int]
    by_category: dict[Category, int]
    oldest: datetime
    # When a proposal last came into the inbox, new or back from a snooze.
    last_arrival: datetime

    @property
    def count(self) -> int:
        return sum(self.by_kind.values())


@dataclass(frozen=True)
class News:
    inboxes: Sequence[Waiting] = ()
    alarms: Sequence[Alarm] = ()

    @property
    def marks(self) -> dict[str, float]:
        """For each inbox or alarm, a number that grows when there is more to say of it."""
        arrivals = {inbox.workspace.slug: inbox.last_arrival.timestamp() for inbox in self.inboxes}
        return arrivals | {alarm.value: 0 for alarm in self.alarms}

    def beyond(self, told: Mapping[str, float]) -> set[str]:
        return {subject for subject, mark in self.marks.items() if subject not in told or mark > told[subject]}


class Undelivered(Exception):
    def __init__(self, problem: Delivery.Problem, status: int | None = None, wait: timedelta = timedelta()) -> None:
        super().__init__(problem.value)
        self.problem, self.status, self.wait = problem, status, wait


def news_for(recipient: Recipient, topic: str) -> News:
    """Empty for whoever may not hear it, or no longer wants to."""
    if isinstance(recipient, Webhook):
        return News() if recipient.is_gone else _news_for_webhook(recipient, topic)
    if not (settings.EMAIL_HOST and recipient.is_active and recipient.email):
        return News()
    if topic == Delivery.Topic.BACKUPS:
        return News(alarms=backup_alarms(recipient) if recipient.is_superuser else ())
    # A restore brings accounts back with no way in, and some of those people may have left since.
    has_come_in = recipient.has_usable_password() or recipient.last_login is not None
    workspaces = _reviewed_by(recipient) if recipient.wants_digest and has_come_in else ()
    return News(inboxes=[inbox for workspace in workspaces if (inbox := _waiting_in(workspace))])


def backup_is_catching_up() -> bool:
    """As after a night with the machine off, when a backup is overdue only until it is done."""
    recent = Job.objects.filter(kind=JobKind.BACKUP, created_at__gt=timezone.now() - TIME_TO_CATCH_UP)
    return recent.filter(state__in=(Job.State.QUEUED, Job.State.RUNNING)).exists()


def _news_for_webhook(webhook: Webhook, topic: str) -> News:
    if topic == Delivery.Topic.BACKUPS:
        # The alarms are the same whoever asks.
        anyone = User.objects.first()
        return News(alarms=backup_alarms(anyone) if anyone else ())
    inbox = _waiting_in(webhook.workspace)
    return News(inboxes=[inbox] if inbox else ())


def _reviewed_by(user: User) -> QuerySet[Workspace]:
    if user.is_superuser:
        return access.workspaces_of(user)
    return Workspace.objects.filter(memberships__user=user, memberships__role__in=(Role.REVIEWER, Role.ADMIN))


def _waiting_in(workspace: Workspace) -> Waiting | None:
    proposals = waiting(access.system_in(workspace, access.SCHEDULE.name), InboxFilter())
    kinds = proposals.values("kind").annotate(
        count=Count("pk"), oldest=Min("created_at"), last_arrival=Max(Coalesce("snoozed_until", "created_at"))
    )
    if not (rows := list(kinds.order_by("-count", "kind"))):
        return None
    return Waiting(
        workspace=workspace,
        by_kind={row["kind"]: row["count"] for row in rows},
        by_category=proposals.count_by_category(),
        oldest=min(row["oldest"] for row in rows),
        last_arrival=max(row["last_arrival"] for row in rows),
    )


def link(page: str, *arguments: str) -> str | None:
    return settings.PUBLIC_URL + reverse(page, args=arguments) if settings.PUBLIC_URL else None


def headline(count: int, workspace_name: str) -> str:
    return ngettext(
        "%(count)d proposal waits for review in %(workspace)s",
        "%(count)d proposals wait for review in %(workspace)s",
        count,
    ) % {"count": count, "workspace": workspace_name}


def alarm_headline() -> str:
    return _("memoryhub's backups need attention")


def details_of(inbox: Waiting) -> list[str]:
    counts = (
        _("%(kind)s: %(count)d") % {"kind": category.label, "count": count}
        for category, count in inbox.by_category.items()
    )
    return [" · ".join(counts), _("The oldest has waited %(time)s.") % {"time": span_since(inbox.oldest)}]


def lines(*parts: str | None) -> str:
    return "\n".join(part for part in parts if part)
