"""What a webhook is sent: `text` for a chat, and the same as `data` for a program."""

from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from memoryhub.actions.notifying.wording import alarm_headline, details_of, headline, lines, link
from memoryhub.formats.webhook import inert
from memoryhub.models import Delivery, Webhook, Workspace
from memoryhub.queries.news import News


def payload_of(webhook: Webhook, delivery: Delivery, news: News) -> dict[str, Any]:
    workspace = webhook.workspace
    with translation.override(webhook.language):
        text, data = _content(workspace, news)
    return {
        "type": delivery.topic,
        "timestamp": delivery.created_at.isoformat(),
        "text": text,
        "data": {"workspace": {"slug": workspace.slug, "name": workspace.name}, **data},
    }


def _content(workspace: Workspace, news: News) -> tuple[str, dict[str, Any]]:
    name = inert(workspace.name)
    if news.alarms:
        url = link("backups")
        text = lines(alarm_headline(), *(str(alarm.label) for alarm in news.alarms), url)
        return text, {"alarms": [alarm.value for alarm in news.alarms], "url": url}
    url = link("inbox", workspace.slug)
    if news.inboxes:
        [inbox] = news.inboxes
        text = lines(headline(inbox.count, name), *details_of(inbox), url)
        return text, {"count": inbox.count, "by_kind": inbox.by_kind, "oldest_at": inbox.oldest.isoformat(), "url": url}
    return lines(_("This is a test from memoryhub, for %(workspace)s.") % {"workspace": name}, url), {"url": url}
