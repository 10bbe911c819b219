"""Reads a memory as a claim: what it is about, what it says of that, and whether it denies it or reports a change."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from memoryhub.detect.lexicon import AVERSIONS, MILDER, NAMING, Role
from memoryhub.detect.tokens import Token, is_past_form, tokenise
from memoryhub.language.caches import text_cache
from memoryhub.language.scripts import fold_vocabulary

VERBS = frozenset({Role.VERB, Role.VERB_OF_ONE, Role.VERB_OF_MANY})
NEGATIONS = frozenset({Role.NEGATION, Role.CEASE})
_AUXILIARIES = frozenset({Role.BE, Role.LINK, Role.MODAL, Role.BECOME})
_GRAMMAR = _AUXILIARIES | NEGATIONS | {Role.ADVERB, Role.PAST, Role.NOW, Role.COMMA}
_CAN_BE_NAMES = VERBS | {Role.WORD, Role.NAME, Role.ATTRIBUTE, Role.ONE_OF_MANY, Role.SOLE}
_INTERPOSED = NEGATIONS | {Role.ADVERB}
_PREDICATES = VERBS | _AUXILIARIES
_UNSPOKEN = frozenset({Role.BE, Role.NOW, Role.COMMA})


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    tokens: tuple[Token, ...]
    """All but the fillers, in the order in which they were written."""
    wording: tuple[Token, ...]
    """All that it says, in the active voice and without fillers. Duplicates have the same wording."""
    content: tuple[Token, ...]
    """What it is about, without the grammar. Conflicting claims differ in one stretch of their content."""
    keys: tuple[str, ...]
    """The keys by which `content` is compared."""
    subject_length: int
    """How much of `content` comes before the predicate."""
    has_verb: bool
    """If not, `subject_length` is a guess."""
    link: Token | None
    """The "is", "runs on" or "moved" that follows the subject."""
    negations: tuple[Token, ...]
    retracted: tuple[Token, ...]
    """What a correction says is wrong, as in ", not Monday"."""
    is_past: bool
    is_change: bool
    is_question: bool

    @property
    def is_denial(self) -> bool:
        return is_denied(self.negations)

    def quote(self, tokens: Sequence[Token]) -> str:
        """Return the stretch of the text that these tokens cover, as it was written."""
        return self.text[min(t.start for t in tokens) : max(t.end for t in tokens)] if tokens else ""


def is_denied(tokens: Iterable[Token]) -> bool:
    # "Not ... any more" is one denial, though both parts are negative.
    return sum(token.role in NEGATIONS and token.key != "anymore" for token in tokens) % 2 == 1


@text_cache(2048)
def read_claim(text: str) -> Claim:
    """Parse a text. Results are cached, since one memory is compared with many."""
    in_order = tuple(_resolve_ambiguous([token for token in tokenise(text) if token.role is not Role.FILLER]))
    tokens = _owner_first(list(in_order))
    asserted = _without_former_value(tokens)
    kept = set(asserted)
    is_change = len(asserted) < len(tokens) or any(t.role in {Role.NOW, Role.BECOME, Role.CEASE} for t in tokens)
    predicate = _predicate_start(asserted)
    subject_end = 1 if predicate is None else predicate
    content = tuple(_content(asserted))
    return Claim(
        text=text,
        tokens=in_order,
        wording=tuple(token for token in _active_voice(tokens) if token.role not in _UNSPOKEN),
        content=content,
        keys=tuple(MILDER.get(token.key, token.key) for token in content),
        subject_length=len(list(_content(asserted[:subject_end]))),
        has_verb=predicate is not None,
        link=next((t for t in asserted[subject_end : subject_end + 1] if t.role in _AUXILIARIES), None),
        negations=tuple(token for token in asserted if token.role in NEGATIONS),
        retracted=tuple(_content([token for token in tokens if token not in kept])),
        is_past=_is_past(asserted, subject_end),
        is_change=is_change,
        is_question=any(token.key in {"?", "吗"} for token in tokens),
    )


@text_cache(2048)
def read_in_mainland_words(text: str) -> Claim:
    """Parse a text with Taiwan's vocabulary folded, so that 軟體 reads as 软件."""
    return read_claim(fold_vocabulary(text))


def _resolve_ambiguous(tokens: Sequence[Token]) -> Iterator[Token]:
    """Settle the words whose role depends on their neighbours."""
    for index, token in enumerate(tokens):
        previous = tokens[index - 1] if index else None
        following = next((t for t in tokens[index + 1 : index + 4] if t.role not in _INTERPOSED), None)
        if token.written in {"on", "in"} and following is None:  # Logging is on.
            yield replace(token, key=token.written, role=Role.WORD)
        elif token.key == "have" and following and (following.written == "been" or is_past_form(following.written)):
            yield replace(token, role=Role.ADVERB)
        elif role := _chinese_role(token, previous, tokens[index + 1 : index + 2]):
            yield replace(token, role=role)
        elif token.key in AVERSIONS:
            yield replace(token, role=Role.NEGATION)
            yield replace(token, key=AVERSIONS[token.key])
        elif previous and previous.key in NAMING and token.written.isascii() and token.role in _CAN_BE_NAMES:
            yield replace(token, key=token.written, role=Role.NAME)  # A table called "users" is not called "user".
        elif token.role in VERBS and _is_noun(token, previous, following):
            yield replace(token, role=Role.WORD)
        else:
            yield token


def _chinese_role(token: Token, previous: Token | None, following: Sequence[Token]) -> Role | None:
    """Return the role that a character takes from what precedes it, if any."""
    match token.key, previous and previous.role:
        case "有", Role.ATTRIBUTE:  # 身高有160厘米
            return Role.BE
        case "只", Role.NUMBER:  # 两只猫
            return Role.WORD
        case "了", Role.NUMBER:  # 四十岁了
            return Role.NOW
        case "会", Role.WORD:  # 发布会的地点; as "can", a verb follows it at once.
            is_last = all(t.start > token.end or t.role in _GRAMMAR | {Role.TIME} for t in following)
            return Role.WORD if is_last else None
    return None


def _is_noun(token: Token, previous: Token | None, following: Token | None) -> bool:
    """Tell "Deploys are on Tuesday" and "Order 17 is late" from "Deploy on Tuesday"."""
    if not token.written.isascii():
        return False
    is_subject = following is not None and following.role in _AUXILIARIES
    is_label = following is not None and following.role is Role.NUMBER and token.role is Role.VERB_OF_MANY
    return is_subject or (previous is None and (is_label or token.written.endswith("s")))


def _owner_first(tokens: list[Token]) -> list[Token]:
    """Turn "the capital of Peru is" into "Peru's capital is", and "Lima is Peru's capital" likewise."""
    verb = next((index for index, token in enumerate(tokens) if token.role is Role.BE), 0)
    for index, (noun, following) in enumerate(pairwise(tokens[:verb]), start=1):
        if noun.role is Role.ATTRIBUTE and following.key in {"of", "for"}:
            return tokens[index + 1 : verb] + tokens[:index] + tokens[verb:]
    if verb == 1 and len(tokens) == 4 and tokens[2].role is Role.NAME and tokens[3].role is Role.ATTRIBUTE:
        return [*tokens[2:], tokens[1], tokens[0]]
    return tokens


def _without_former_value(tokens: list[Token]) -> list[Token]:
    """Drop what a correction replaces: ", not Monday", "instead of Monday", "moved from Monday to"."""
    for index, (token, following) in enumerate(pairwise(tokens)):
        is_aside = token.role is Role.COMMA and following.written in {"not", "不"} and len(tokens) - index <= 7
        if index > 1 and (token.role is Role.INSTEAD or (is_aside and _is_bare_value(tokens[index + 2 :]))):
            return tokens[:index]
    keys = [token.key for token in tokens]
    change = next((index for index, token in enumerate(tokens) if token.role is Role.BECOME), None)
    if change is None:
        return tokens
    if "从" in keys[:change]:
        return tokens[: keys.index("从")] + tokens[change:]
    if keys[change + 1 : change + 2] == ["from"] and "to" in keys[change:]:
        return tokens[: change + 1] + tokens[keys.index("to", change) :]
    return tokens


def _is_bare_value(tokens: Sequence[Token]) -> bool:
    return bool(tokens) and (tokens[0].written.isascii() or tokens[0].role is Role.BE)


def _predicate_start(tokens: Sequence[Token]) -> int | None:
    """Find the first verb, preferring "is" and its like: many other verbs can be nouns too."""
    listed = (index for index, token in enumerate(tokens) if token.role in _PREDICATES)
    first = next(listed, None)
    if first is None:
        return next((index for index, token in enumerate(tokens) if index and is_inflected(token)), None)
    for index, token in enumerate(tokens[first:], start=first):
        if token.role in {Role.CONJUNCTION, Role.COMMA}:
            break
        if token.role in {Role.BE, Role.BECOME}:
            return first if tokens[first].role in _AUXILIARIES else index
    return first


def is_inflected(token: Token) -> bool:
    """Whether an unlisted English word ends as a verb might."""
    word = token.written
    return token.role is Role.WORD and (is_past_form(word) or (word.endswith("s") and not word.endswith(("ss", "us"))))


def _content(tokens: Sequence[Token]) -> Iterator[Token]:
    for index, token in enumerate(tokens):
        follows_verb = index > 0 and (tokens[index - 1].role in _GRAMMAR or tokens[index - 1].role is Role.VERB_OF_ONE)
        if token.role not in _GRAMMAR and not (follows_verb and token.key in {"in", "to"}):
            yield token


def _is_past(tokens: Sequence[Token], subject_end: int) -> bool:
    if any(token.role is Role.PAST or token.written in {"was", "were"} for token in tokens):
        return True
    for token in tokens[: subject_end + 2]:
        if token.role in _AUXILIARIES and token.written != ":":
            return False  # What follows is a participle: "is closed".
        if is_past_form(token.written) and (token.role in VERBS or token is not tokens[0] or subject_end <= 1):
            return True
    return False


def _active_voice(tokens: list[Token]) -> list[Token]:
    """Turn "the team is led by Ann in May" into "Ann leads the team in May"."""
    for index in range(2, len(tokens)):
        verb, agent = tokens[index], index + 2
        if tokens[index - 1].role is not Role.BE or not is_past_form(verb.written):
            continue
        if agent >= len(tokens) or tokens[index + 1].key != "by":
            return [*tokens[:index], replace(verb, key=f"be {verb.key}"), *tokens[index + 1 :]]  # Bored is not boring.
        end = next((i for i in range(agent, len(tokens)) if tokens[i].role is Role.PREPOSITION), len(tokens))
        return [*tokens[agent:end], verb, *tokens[:index], *tokens[end:]]
    return tokens
