"""A memory that a pinned token may read can name others that it may not, such as the one that superseded it."""

from typing import Any

from memoryhub import access
from memoryhub.access import Actor

LINKS = ("successor_id", "conversation_id")
LESSON_LINKS = ("traces", "derived_from")


def cut_hidden_links(answer: Any, reader: Actor) -> None:
    """Takes any answer as it is about to be sent, and changes the memories and versions in it."""
    if not (reader.pins and isinstance(answer, dict)):
        return
    contents = [one for one in (answer, *answer.get("items", ()), *answer.get("lines", ())) if "successor_id" in one]
    lessons = [content["lesson"] for content in contents if content["lesson"]]
    named = [content[link] for content in contents for link in LINKS if content[link]]
    named += [one for lesson in lessons for link in LESSON_LINKS for one in lesson[link]]
    hidden = access.hidden_among(reader, named)
    for content in contents:
        content |= {link: None for link in LINKS if content[link] in hidden}
    for lesson in lessons:
        lesson |= {link: [one for one in lesson[link] if one not in hidden] for link in LESSON_LINKS}
