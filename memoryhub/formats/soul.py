from collections.abc import Iterable

from memoryhub.formats.prompt import CAUTION, identity_line, inert


def render_soul(name: str, lines: Iterable[tuple[str, str]]) -> str:
    """An identity as SOUL.md, from each line's text and condition. An import passes over the comment."""
    head = [f"# {inert(name) or 'Identity'}", f"<!-- {CAUTION} -->", ""]
    return "\n".join([*head, *(identity_line(text, when) for text, when in lines)]) + "\n"
