"""The template library `memoryhub`."""

from collections.abc import Collection, Sequence
from datetime import datetime, time, timedelta
from itertools import groupby
from typing import Any
from uuid import UUID

from django import template
from django.template import RequestContext
from django.utils import timezone
from django.utils.html import conditional_escape, escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from memoryhub.core.days import day_of, is_a_day
from memoryhub.core.model_status import EngineStatus
from memoryhub.core.spans import span_since
from memoryhub.core.stored_errors import translated
from memoryhub.erasure.trash import time_in_trash
from memoryhub.language import Segment
from memoryhub.language.invisibles import invisible_places, spelled_by_tags
from memoryhub.models import Conversation, Turn, labels
from memoryhub.models.base import Attributed
from memoryhub.models.memories import Content
from memoryhub.web import addresses, changes, problems
from memoryhub.web.inbox.forms import requested_summary
from memoryhub.web.inbox.pages import address_from
from memoryhub.web.navigation import navigation_for

register = template.Library()

# Sides and readings beyond this have no digit to be chosen by.
LAST_DIGIT = 9
register.filter(day_of)
register.filter(requested_summary)
register.filter(changes.in_words)
register.filter(problems.sentence_of)
register.filter(translated)


def revealed(text: str) -> SafeString:
    """Takes text, or markup whose attributes hold no user's words."""
    markup = conditional_escape(text)
    return _with_marks(markup, invisible_places(markup), is_markup=True)


register.filter(revealed)


def revealed_segments(segments: Sequence[Segment]) -> list[Segment]:
    """A diff may cut through an emoji, so each piece is judged within the whole text that it is part of."""
    shown = list(segments)
    for other_side in ("added", "removed"):
        own = {index: one for index, one in enumerate(segments) if one.op != other_side}
        places, start = invisible_places("".join(one.text for one in own.values())), 0
        for index, one in own.items():
            within = {place for place in range(len(one.text)) if start + place in places} if places else ()
            shown[index] = Segment(one.op, _with_marks(one.text, within, is_markup=False))
            start += len(one.text)
    return shown


register.filter(revealed_segments)


@register.simple_tag(takes_context=True)
def address(context: RequestContext, view: str, *arguments: object, **query: Any) -> str:
    """Like `url`, within the request's workspace, and with keywords as the query."""
    return addresses.address(view, context["request"].actor, *arguments, **query)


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
    words = _("%(time)s ago") % {"time": span_since(moment)}
    return _time(moment, words, title=moment.date().isoformat() if is_a_day(moment) else "")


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


@register.filter
def when(content: Content, field: str) -> str:
    """One of a memory's times. One that was given as a day is that day in every time zone."""
    moment = getattr(content, field)
    given = content.in_own_zone(moment) if field == "observed_at" else moment
    # An expiry at midnight is over before that day begins.
    if is_a_day(given) and (field != "expires_at" or given.time() != time.min):
        return format_html('<time datetime="{0}">{0}</time>', given.date().isoformat())
    return exactly(moment)


def _is_bound(context: RequestContext, key: str | int) -> bool:
    exists = key <= LAST_DIGIT if isinstance(key, int) else bool(key)
    return exists and context["request"].user.uses_shortcuts


def _time(moment: datetime, words: str, *, title: str = "") -> str:
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), title or changes.in_words(moment, ""), words
    )


def _with_marks(text: str, places: Collection[int], *, is_markup: bool) -> SafeString:
    plain = mark_safe if is_markup else escape
    if not places:
        return plain(text)
    pieces = []
    for is_invisible, characters in groupby(enumerate(text), key=lambda one: one[0] in places):
        run = "".join(character for _place, character in characters)
        pieces.append(_mark(run) if is_invisible else plain(run))
    return mark_safe("".join(pieces))


def _mark(run: str) -> SafeString:
    if hidden := spelled_by_tags(run):
        words = _("hidden: %(text)s") % {"text": hidden}
    else:
        repeats = [(ord(character), len(list(same))) for character, same in groupby(run)]
        words = " ".join(f"U+{code:04X}×{times}" if times > 1 else f"U+{code:04X}" for code, times in repeats)
    return format_html('<bdi class="invisible" title="{}">{}</bdi>', _("Invisible characters"), words)
