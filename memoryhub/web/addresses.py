from typing import Any

from django.urls import reverse
from django.urls.converters import StringConverter

from memoryhub.access import Actor


class UnicodeSlugConverter(StringConverter):
    regex = r"[-\w]+"


def address(name: str, actor: Actor, /, *arguments: object, **query: Any) -> str:
    """A page in the actor's workspace. Empty query values are left out."""
    given = {key: value for key, value in query.items() if value}
    return reverse(name, args=[actor.workspace.slug, *arguments], query=given)
