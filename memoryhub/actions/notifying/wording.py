"""The sentences that mail and webhooks share, in the active language. Callers make names safe for their medium."""

from django.conf import settings
from django.urls import reverse
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memoryhub.models import labels
from memoryhub.queries.news import Waiting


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
    kinds = labels.proposal_kinds()
    counts = (_("%(kind)s: %(count)d") % {"kind": kinds[kind], "count": count} for kind, count in inbox.by_kind.items())
    return [" · ".join(counts), _("The oldest has waited %(time)s.") % {"time": timesince(inbox.oldest, depth=1)}]


def lines(*parts: str | None) -> str:
    return "\n".join(part for part in parts if part)
