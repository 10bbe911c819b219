"""The template library `memoryhub`."""

from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django import template
from django.template import RequestContext
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from memoryhub.models import Conversation, Turn, labels
from memoryhub.models.base import Attributed
from memoryhub.queries.engines import EngineStatus
from memoryhub.queries.trash import time_in_trash
from memoryhub.web import addresses, changes, problems, revealing
from memoryhub.web.inbox.place import address_from
from memoryhub.web.navigation import navigation_for

register = template.Library()
register.filter(changes.in_words)
register.filter(problems.sentence_of)
register.filter(revealing.revealed)
register.filter(revealing.revealed_segments)

# Sides and readings beyond this have no digit to be chosen by.
LAST_DIGIT = 9


@register.simple_tag(takes_context=True)
def address(context: RequestContext, name: str, *arguments: object, **query: Any) -> str:
    """Like `url`, within the request's workspace, and with keywords as the query."""
    return addresses.address(name, context["request"].actor, *arguments, **query)


@register.simple_tag(takes_context=True)
def inbox_address(context: RequestContext, name: str, *arguments: UUID, **changes: Any) -> str:
    """Like `address`, and keeps the inbox's filter and page."""
    return address_from(context["request"], name, *arguments, **changes)


@register.simple_tag(takes_context=True)
def shortcut(context: RequestContext, key: str | int) -> str:
    """The one attribute that binds a key to a control, prints it there and tells screen readers of it."""
    return format_html(' aria-keyshortcuts="{}"', key) if _is_bound(context, key) else ""


@register.simple_tag(takes_context=True)
def printed_key(context: RequestContext, key: str | int) -> str:
    """For the label of a box, which cannot show its own key."""
    return format_html('<kbd class="key-hint" aria-hidden="true">{}</kbd>', key) if _is_bound(context, key) else ""


@register.simple_tag(takes_context=True)
def turn_address(context: RequestContext, turn: Turn) -> str:
    return f"{address(context, 'conversation', turn.conversation_id, turn=turn.position)}#turn-{turn.position}"


@register.simple_tag(takes_context=True)
def origin(context: RequestContext) -> str:
    return str(context["request"].build_absolute_uri("/").removesuffix("/"))


@register.simple_tag(takes_context=True)
def navigation(context: RequestContext) -> dict[str, Any]:
    return navigation_for(context["request"])


@register.simple_tag(takes_context=True)
def leaves_trash(context: RequestContext, deleted_at: datetime) -> datetime:
    return deleted_at + time_in_trash(context["request"].actor.workspace)


@register.filter
def who(row: Attributed) -> str:
    return labels.actor_in_words(row.actor_kind, row.actor_name)


@register.filter
def title_of(conversation: Conversation) -> str:
    return conversation.title.strip() or conversation.ref.strip() or _("Untitled conversation")


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def lacks_a_model(engines: EngineStatus) -> bool:
    return not all(model.is_ready for model in engines.models)


@register.filter
def expects_download(engines: EngineStatus) -> bool:
    """Whether one is running or about to start, so that what shows it should refresh."""
    return bool(engines.fetching) or (lacks_a_model(engines) and not engines.error and not engines.reads_model_dir)


@register.filter
def ago(moment: datetime) -> str:
    if timezone.now() - moment < timedelta(minutes=1):
        return _time(moment, _("just now"))
    return _time(moment, _("%(time)s ago") % {"time": timesince(moment, depth=1)})


@register.filter
def age(moment: datetime) -> str:
    """For where there is little room."""
    minutes = max(timezone.now() - moment, timedelta()) // timedelta(minutes=1)
    hours, days = minutes // 60, minutes // (24 * 60)
    if days:
        return _time(moment, _("%(count)dd") % {"count": days})
    if hours:
        return _time(moment, _("%(count)dh") % {"count": hours})
    return _time(moment, _("%(count)dm") % {"count": minutes} if minutes else _("<1m"))


@register.filter
def exactly(moment: datetime) -> str:
    return _time(moment, changes.in_words(moment, ""))


def _is_bound(context: RequestContext, key: str | int) -> bool:
    exists = key <= LAST_DIGIT if isinstance(key, int) else bool(key)
    return exists and context["request"].user.uses_shortcuts


def _time(moment: datetime, words: str) -> str:
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), changes.in_words(moment, ""), words
    )
