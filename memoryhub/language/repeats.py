"""The key under which exact repeats meet."""

import re
import unicodedata

from memoryhub.language.scripts import in_normal_form

# NFKC would flatten these, and x² is not x2.
_RAISED_OR_LOWERED = re.compile(r"([²³¹¼½¾\u02b0-\u02b8\u1d2c-\u1d6a\u2070-\u209c\u2150-\u215f]+)")
_VARIATION_SELECTORS = re.compile(r"[\ufe00-\ufe0f]")
# A joiner between two emoji, or tags after a flag, make a different picture.
_EMOJI = r"[\u2190-\u2bff\U0001f000-\U0001faff]"
_EMOJI_GLUE = re.compile(rf"((?<={_EMOJI})(?:\u200d(?={_EMOJI})|[\U000e0020-\U000e007f]+))")


def normalise(text: str) -> str:
    """Return a key that ignores how a text was typed, and keeps all that could change what it claims."""
    visible = text.lower() if text.isascii() else _fold(_drop_invisible(text))
    key = _drop_closing_punctuation(" ".join(visible.split()))
    return key or " ".join(text.split())


def _drop_invisible(text: str) -> str:
    parts = _EMOJI_GLUE.split(_VARIATION_SELECTORS.sub("", text))
    parts[::2] = ("".join(char for char in part if unicodedata.category(char) != "Cf") for part in parts[::2])
    return "".join(parts)


def _fold(text: str) -> str:
    parts = _RAISED_OR_LOWERED.split(text)
    # Case folding can undo a composition, hence the second pass.
    parts[::2] = (in_normal_form("NFKC", in_normal_form("NFKC", part).casefold()) for part in parts[::2])
    return "".join(parts)


def _drop_closing_punctuation(text: str) -> str:
    text = text.rstrip("。 ") or text
    body = text.rstrip(".!。")
    is_argument = not body or body.endswith((" ", "/", "\\"))  # git add .
    is_factorial = body[-1:].isdigit() and text[len(body) :].startswith("!")
    return text if is_argument or is_factorial else body
