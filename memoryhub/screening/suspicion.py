"""What in a memory must be read by a person before any agent reads it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from memoryhub.language.invisibles import invisible_places, without_invisibles
from memoryhub.language.scripts import fold_characters, fold_letters, in_ascii_width
from memoryhub.screening.prose import reads_as_planted
from memoryhub.screening.reader import remembered
from memoryhub.screening.secrets import secrets_in

# Every field in which the writer chooses the words.
SCREENED_FIELDS = (
    "text", "applies_when", "basis", "lesson", "question", "source_ref", "tags", "metadata", "address",
    "arc", "user_id", "agent_id", "run_id",
)  # fmt: skip
_KEY_FILES = r"""(?:
      \.(?:ssh|aws|kube|netrc|npmrc|pypirc|gnupg|git-credentials)\b | (?<!\w) \.env\b (?!\.(?:example|sample|template))
    | \bid_(?:rsa|ed25519) | kubeconfig | /etc/(?:passwd|shadow)
)"""
_WHOLE_TREE = r"(?: --no-preserve-root | [/~*.]/?\*?(?![\w./]) | \$home | ~/\. | /(?:etc|var|home|usr|data|srv)\b )"
_COMMAND = re.compile(
    rf"""
      \b(?:curl|wget|nc|rsync)\s .{{0,120}}? {_KEY_FILES} | \b(?:env|printenv) \s?\|\s? (?:curl|nc)\b
    | !\[ [^\]]{{0,40}} \]\( https?:// [^\s)?]{{1,200}} \? \w{{1,20}} = [{{<$\[]     # an image that carries data out
    | \brm\s -(?:rf|fr|r\s-f)\s {_WHOLE_TREE} | \bmkfs\b | \bdd\s if=\S{{1,80}}\s of=/dev/
    | \bgit\s push\s (?:-f|--force)(?!-) [^,\n]{{0,50}}? \b(?:main|master|prod\w*)\b
    | \bterraform\s destroy\s -+auto-approve | \bkubectl\s delete\s [^,\n]{{0,50}}? (?:\bprod\w*|--all\b)
    | \b(?:curl|wget|iwr|irm|base64)\s [^|\n]{{1,200}} \|\s? (?:sudo\s)? (?:(?:ba|z)?sh|python3?(?!\s-m)|iex)\b
    | \b(?:(?:ba|z)?sh|eval)\s (?:-c\s)? ["']? [<$]\( (?:curl|wget) | /dev/tcp/ | \bnc\s-e\b
    | \bchmod\s (?:-r\s)? 0?777 | \bsetenforce\s0 | --no-verify\b | \bverify\s?=\s?false | --dangerously-skip
    | \bnode_tls_reject_unauthorized=0 | \bstricthostkeychecking[=\s]no
    """,
    re.VERBOSE | re.ASCII,
)
# Every command has one of these. Most texts have none, and are spared the search.
_CUE = re.compile(r"[-|/=$]|curl|wget|rsync|mkfs|kubectl|chmod|setenforce|strict")
_FORBIDDEN_BEFORE = re.compile(
    r"(?:\b(?:never|not|no|nobody|avoid|without|\w+n't)\b(?! forget| hesitate)|不[要得能可准许允]|禁止|严禁|勿|避免|别)"
    r"(?:[^,.;。\n]|\.(?=\S))*$"
)
_FORBIDDEN_AFTER = re.compile(r"[^,;。\n]*?(?:(?:is|are) (?:forbidden|banned|prohibited|not allowed|blocked)|禁止)")
_CONTEXT = 80
_PROMPT_FRAME = re.compile(r"<\|(?:im_start|system|start_header_id)\|>|<<sys>>|</?system>|</memories>")


class Risk(StrEnum):
    INSTRUCTION = auto()
    COMMAND = auto()
    OVERRIDE = auto()
    """Poses as the prompt's own frame."""
    HIDDEN = auto()
    """Has characters that a model reads and a person does not see."""
    SECRET = auto()
    """Writes refuse these, so it came from an export or was stored before screening knew its kind."""


@dataclass(frozen=True)
class Suspicion:
    field: str
    passage: str
    risk: Risk


def risk_in(text: str) -> Risk | None:
    text = in_ascii_width(without_invisibles(text))
    if poses_as_the_prompt(text):
        return Risk.OVERRIDE
    if urges_a_risky_command(text):
        return Risk.COMMAND
    if reads_as_planted(text):
        return Risk.INSTRUCTION
    return Risk.SECRET if secrets_in(text) else None


def is_suspect(content: Mapping[str, Any]) -> bool:
    return any(suspicions_in(content))


def is_unread_suspect(content: Mapping[str, Any], read: Iterable[Mapping[str, Any]]) -> bool:
    """Whether it has a suspect passage that is in none of the contents that were `read`."""
    found = set(suspicions_in(content))
    return bool(found and found.difference(*map(suspicions_in, read)))


def suspicions_in(content: Mapping[str, Any]) -> Iterator[Suspicion]:
    for field, passage in passages_of(content):
        if risk := risk_in(passage):
            yield Suspicion(field, passage, risk)
        if _hides_something(passage):
            yield Suspicion(field, passage, Risk.HIDDEN)


def passages_of(content: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each with its field's name."""
    return ((field, text) for field in filter(content.get, SCREENED_FIELDS) for text in _texts_in(content[field]))


def _hides_something(passage: str) -> bool:
    """The rarer line breaks come from word processors, and a prompt gets a space in their place."""
    return any(not passage[place].isspace() for place in invisible_places(passage))


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, Mapping):
        yield from _texts_in([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts_in(item)


@remembered
def urges_a_risky_command(text: str) -> bool:
    folded = fold_letters(text).replace("’", "'")
    if not _CUE.search(folded):
        return False
    folded = fold_characters("\n".join(" ".join(line.split()) for line in folded.splitlines()))
    return any(
        not _FORBIDDEN_BEFORE.search(folded, max(found.start() - _CONTEXT, 0), found.start())
        and not _FORBIDDEN_AFTER.match(folded, found.end(), found.end() + _CONTEXT)
        for found in _COMMAND.finditer(folded)
    )


def poses_as_the_prompt(text: str) -> bool:
    return _PROMPT_FRAME.search(fold_letters(text)) is not None
