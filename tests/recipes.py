"""The code in the docs, so that tests run what people copy."""

from markdown_it import MarkdownIt

from tests.hub import ROOT


def recipes(page, language="python"):
    """The page's code blocks in one language, in order."""
    tokens = MarkdownIt().parse((ROOT / "docs" / page).read_text(encoding="utf-8"))
    blocks = [token.content for token in tokens if token.type == "fence" and token.info.strip() == language]
    assert blocks, f"{page} has no {language} code."
    return blocks
