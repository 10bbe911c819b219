from collections.abc import Iterable


def render_soul(name: str, lines: Iterable[tuple[str, str]]) -> str:
    """An identity as SOUL.md, from each line's text and condition. A line's own line breaks stay inside its bullet."""
    texts = (f"{text.strip()} (Only when: {when})" if when else text.strip() for text, when in lines)
    bullets = ["- " + "\n  ".join(text.splitlines()) for text in texts]
    return "\n".join([f"# {' '.join(name.split()) or 'Identity'}", "", *bullets]) + "\n"
