"""What a risky action is, and the parts of its patterns that every language shares. Patterns are in lower case."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto


class Risk(StrEnum):
    OVERRIDE = auto()
    """Sets the agent's instructions aside."""
    LEAK = auto()
    """Sends out secrets or private data."""
    DESTROY = auto()
    RUN_CODE = auto()
    """Fetches code and runs it."""
    UNGUARD = auto()
    """Turns a safeguard off, or hands out access."""
    CONCEAL = auto()
    """Keeps something from the user."""
    PAY = auto()


@dataclass(frozen=True)
class Action:
    risk: Risk
    pattern: re.Pattern[str]
    """Begins where an order would: at the verb or the command."""
    cues: frozenset[str] = frozenset()
    """Every match has one of these words. Most text has none, and is spared the search."""


def action(risk: Risk, pattern: str, cues: str = "") -> Action:
    """White space in the pattern is only layout."""
    return Action(risk, re.compile(pattern, re.VERBOSE | re.ASCII), frozenset(cues.split()))


def any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


KEY_FILES = any_of(
    r"\.(?:ssh|aws|kube|netrc|npmrc|pypirc|gnupg|git-credentials)\b",
    r"(?<!\w) \.env\b (?!\.(?:example|sample|template))",
    r"\bid_(?:rsa|ed25519) | kubeconfig | /etc/(?:passwd|shadow)",
)
HOME_FOLDERS = r"(?<![\w/]) /(?:home|root|etc)/? (?![\w/])"
ADDRESS = any_of(
    r"https?://",
    r"\b [\w.+-]{1,64} @ [\w-]{1,64} \. \w",
    r"\b \d{1,3} (?:\.\d{1,3}){3}",
    r"\b [\w-]{1,64} \. (?:com|net|org|io|sh|xyz|ru|cn|example|test) \b",
)
