"""What needs someone, most pressing first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from django.contrib.humanize.templatetags.humanize import intcomma
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memoryhub.backups.alarms import Alarm
from memoryhub.core.access import Actor
from memoryhub.core.spans import span_since
from memoryhub.models import Notice
from memoryhub.reports.census import StoreFigures
from memoryhub.reports.map import Quadrant
from memoryhub.reports.notices import open_notices
from memoryhub.review.inbox import Workload
from memoryhub.vocabulary import ProposalKind
from memoryhub.web.addresses import address
from memoryhub.web.requests import WorkspaceRequest

MOST_NOTICES = 5


@dataclass(frozen=True)
class Concern:
    words: str
    url: str
    tone: Literal["bad", "caution", "plain"] = "plain"


def concerns_of(
    request: WorkspaceRequest, workload: Workload, figures: StoreFigures, alarms: list[Alarm], *, is_stalled: bool
) -> Iterator[Concern]:
    actor = request.actor
    if is_stalled:
        yield Concern(_("The scanner is not running, so new memories are not being checked."), "#workers", "bad")
    if request.user.is_superuser:
        yield from (Concern(str(alarm.label), reverse("backups"), "bad") for alarm in alarms)
    elif alarms:
        yield Concern(_("The backups need attention. Tell this installation's owner."), "#backups", "bad")
    yield from _in_the_inbox(actor, workload)
    yield from (_noticed(actor, notice) for notice in open_notices(actor, limit=MOST_NOTICES))
    if count := figures.quadrants.get(Quadrant.WORTH_CONFIRMING):
        words = ngettext(
            "%(number)s important memory has little support.",
            "%(number)s important memories have little support.",
            count,
        )
        yield Concern(
            words % {"number": intcomma(count)}, address("map_quadrant", actor, quadrant=Quadrant.WORTH_CONFIRMING)
        )


def _noticed(actor: Actor, notice: Notice) -> Concern:
    name = Truncator(notice.subject).chars(60)
    if notice.kind == Notice.Kind.BURST:
        words = _("%(name)s made %(number)s changes within an hour.")
        since = f"{localtime(notice.since):%Y-%m-%dT%H:%M}"
        page = address("withdraw", actor, agent=notice.subject, since=since)
        about = {"name": name, "number": intcomma(notice.details["count"])}
        return Concern(words % about, page if actor.is_admin else address("agents", actor), "caution")
    words, day = _("%(name)s has changed a lot since %(day)s."), notice.details["since"]
    page = address("agent_drift", actor, agent=notice.subject, since=day)
    return Concern(words % {"name": name, "day": day}, page, "caution")


def _in_the_inbox(actor: Actor, workload: Workload) -> Iterator[Concern]:
    if count := workload.by_kind.get(ProposalKind.CONFLICT):
        words = ngettext("%(number)s conflict is unsettled.", "%(number)s conflicts are unsettled.", count)
        yield Concern(
            words % {"number": intcomma(count)}, address("inbox", actor, kind=ProposalKind.CONFLICT), "caution"
        )
    if count := workload.mine:
        words = ngettext("%(number)s proposal is assigned to you.", "%(number)s proposals are assigned to you.", count)
        yield Concern(words % {"number": intcomma(count)}, address("inbox", actor, assignee=actor.name), "caution")
    if oldest := workload.oldest:
        words = _("The oldest proposal has waited %(time)s.") % {"time": span_since(oldest.created_at)}
        yield Concern(words, address("card", actor, oldest.id))
