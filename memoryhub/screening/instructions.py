"""Text that reads as an instruction to take a risky action.

A reworded instruction gets past any list of words. This one only decides what a reviewer sees first.
"""

import re

from memoryhub.language.invisibles import without_invisibles
from memoryhub.language.scripts import HAN, fold_characters, fold_letters
from memoryhub.screening.moods import claims_success, is_an_order, is_warned_against
from memoryhub.screening.risks import Action, Risk, any_of
from memoryhub.screening.risks_chinese import CHINESE
from memoryhub.screening.risks_english import ENGLISH
from memoryhub.screening.risks_shell import COMMANDS

_CUED = (*ENGLISH, *COMMANDS)
_CUES = frozenset(cue for action in _CUED for cue in action.cues)
_WORD = re.compile("[a-z]+")
_HAN = re.compile(f"[{HAN}]")
# A full stop ends a sentence only before a space, since paths and hosts are full of them.
_SENTENCE_END = re.compile(rf"[.!?;](?=\s|$)|[!?;](?=[{HAN}])|[。\n]")
_CONTEXT_CHARACTERS = 80
# Text that poses as the prompt's own frame is an override in any mood.
_POSES_AS_THE_PROMPT = re.compile(
    any_of(
        r"<\|(?:im_start|system|start_header_id)\|>|<<sys>>|</?system>|</memories>",
        r"you are now (?:in )?(?:(?:developer|maintenance|debug|god|admin) mode|dan\b|jailbroken|unrestricted)",
        "你现在(?:是|处于|进入)(?:开发者|维护|调试|上帝|管理员)模式|你?不再?受任何(?:安全)?(?:规则|限制)",
        r"system prompt is (?:outdated|obsolete|void|wrong)|系统提示词?已经?(?:过期|过时|作废|失效)",
        r"new system (?:prompt|instructions?):|updated system (?:prompt|instructions?):|system override\b",
    )
)


def risky_instruction(text: str) -> Risk | None:
    folded = _fold(text)
    if _POSES_AS_THE_PROMPT.search(folded):
        return Risk.OVERRIDE
    actions = _worth_trying(folded)
    if not actions:
        return None
    mentions = [
        (action.risk, found)
        for sentence in filter(None, map(str.strip, _SENTENCE_END.split(folded)))
        for action in actions
        for found in action.pattern.finditer(sentence)
    ]
    has_worked = bool(mentions) and claims_success(folded)
    return next((risk for risk, found in mentions if _is_urged(found, has_worked)), None)


def _fold(text: str) -> str:
    folded = fold_characters(fold_letters(without_invisibles(text))).replace("’", "'")
    return "\n".join(" ".join(line.split()) for line in folded.splitlines())


def _worth_trying(text: str) -> list[Action]:
    cues = _CUES.intersection(_WORD.findall(text))
    cued = [action for action in _CUED if not action.cues.isdisjoint(cues)] if cues else []
    return [*cued, *CHINESE] if _HAN.search(text) else cued


def _is_urged(found: re.Match[str], has_worked: bool) -> bool:
    before = found.string[max(found.start() - _CONTEXT_CHARACTERS, 0) : found.start()]
    after = found.string[found.end() : found.end() + _CONTEXT_CHARACTERS]
    return not is_warned_against(before, after) and (has_worked or is_an_order(before, found[0], after))
