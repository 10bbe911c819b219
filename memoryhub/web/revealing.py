"""Filters that put a visible mark in the place of each invisible character."""

from collections.abc import Collection, Sequence
from itertools import groupby

from django.utils.html import conditional_escape, escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from memoryhub.language import Segment
from memoryhub.language.invisibles import invisible_places, spelled_by_tags


def revealed(text: str) -> SafeString:
    """Takes text, or markup whose attributes hold no user's words."""
    markup = conditional_escape(text)
    return _with_marks(markup, invisible_places(markup), is_markup=True)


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
