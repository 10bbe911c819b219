"""Secrets that only the words around them give away: "the password is …", 「密码是…」, `API_KEY=…`."""

import re
from collections.abc import Iterator

from memoryhub.language.scripts import HAN, fold_characters, fold_in_place
from memoryhub.screening.findings import Secret, SecretKind
from memoryhub.screening.values import could_be_a_key, looks_like_a_password, looks_made_up, password_length

Span = tuple[int, int]

# Every label holds one of these, in either Chinese script. Looking for them first spares most texts the rest.
_CUE = re.compile("pass|pw|psk|pin|key|code|cred|login|secret|token|phrase|combination|[密码碼钥鑰令杖]|助[记記]")
_LABEL = re.compile(
    r"""
      (?P<password> (?: pass\ ?word | passwd | pass\ ?phrase | pass\ ?code | (?<![a-z])(?:pwd|pw|psk) | [a-z]_pass
                      | (?<![a-z])pin(?:\ ?code|\ number)? | wi-?fi\ key
                      | (?<![a-z])pass(?=\ ?[:=]) | (?:seed|recovery)\ phrase | (?:safe|lock)\ combination
                      | recovery\ key | (?:door|gate|lockbox|alarm|unlock|recovery)\ code
                      ) (?![a-z]) 码? | 密码 | 口令 | 通行码 | 解锁码 | 助记词 | 授权码 | 恢复(?:码|[密金]钥) )
    | (?P<login> (?<![a-z])(?:credentials?|creds|login)(?![a-z]) | 账密 | 帐密 )
    | (?P<key> (?: (?:api|access|secret|private|app|auth|account|master|signing|encryption|licen[cs]e)[ _-]?key
                 | secret | token ) (?![a-z]) | [密秘金私]钥 | 令牌 | 权杖 )
    | (?P<bare> (?<![a-z])key(?![a-z]) )
    """,
    re.VERBOSE,
)
# After these, a key, a token or a pin is a public value, a place in a list or a part of something.
_HARMLESS = re.compile(
    r"(?:public|publishable|primary|foreign|cache|idempotency|partition|sort|page|next|continuation|cursor|host"
    r"|gpg|pgp|ssh|object|s3|row|dedupe?|design|gpio|kubernetes|k8s)[ _-]?$"
)
_LONGEST_HARMLESS = len("continuation ")

# What stands between a label and its value: "(for the staging database) (has been changed to)".
_ASIDE = r"""
    (?: \ (?:for|of|to|on|at|in|(?:that\ )?(?:i|we|you|he|she|they)) (?:\ [^\s,;:=]{1,60}){1,6}?
      | \ ?\([^()]{1,40}\) | ,\ [a-z ]{1,20}, | [;,.]\ the\ new\ one
      | 如下 | 是什么 | 是多少 | [跟和与][^,。]{1,8}一样,? | (?:改了|换了)?,新的
    )??
"""
_SIGN = r"""(?: ["'`*?]{0,2} [ \t]{0,3} (?: := | => | -> | [:=→] | -(?=\ ) ) \*{0,2} | >(?=[^<>\s]{1,200}</) )"""
_VERB = r"""
    (?= ['\ ](?:s|is|was|are|will|should|remains|became|has|got|now|set|reset|changed|updated|rotated)\b )
    (?: 's | \ (?:is|was|are|will\ be|should\ be|remains|became|has\ been|got) )?
    (?: \ (?:now|still|just|currently|always|also|actually|simply|probably|apparently|usually) )?
    (?: \ (?:(?:set|reset|changed|updated|rotated)\ )?(?:to|as|from) )?
"""
_CHINESE_VERB = r"""
    \ ? (?: 同样 | 好像 | 应该 | 可能 | 大概 | 其实 | 一直 | 依[然旧] | 一律 )?
    [已经现在目前还仍然都也就默认预设初始统一暂时被我他她们的是]{0,6}?
    (?: 是 | 为 | (?:修改|更改|更新|重置|重设|设置|设定|改|换|设|变)了?[成为]了? | 用 )
    (?: (?:原来|之前|以前)的? )? (?: [这那]个 )?
"""
_LINK = re.compile(
    rf"(?: {_ASIDE} (?P<firm> {_SIGN} | {_VERB}:? | {_CHINESE_VERB}:? ) | \ (?:to|as)(?=\ ) ) \s{{0,4}}", re.VERBOSE
)
_VALUE = re.compile(
    rf"""
      " (?P<double>[^"\n]{{1,200}}) " | ' (?P<single>[^'\n]{{1,200}}) ' | ` (?P<code>[^`\n]{{1,200}}) `
    | [“‘「『] (?P<curly>[^”’」』\n]{{1,200}}) [”’」』] | \*\* (?P<bold>[^*\s]{{1,200}}) \*\*
    | (?P<digits>[零〇一二三四五六七八九幺]{{4,40}})(?![{HAN}])
    | (?P<plain>[!-~\xc0-\u024f]{{1,500}})
    """,
    re.VERBOSE,
)
_VALUE_FIRST = re.compile(
    r"""(?<![!-~])["']?([!#-&(-~]{6,100})["']?
        (?:\ (?:is|as)\ (?:the|my|our|your|his|her|their)(?:\ [\w-]{1,20}){0,3}?[ ]
          | \ ?(?:就?是|作为|当作?)[^\s,。]{0,8} | \ ?这[个组] )$""",
    re.VERBOSE,
)
_LATER_IN_THE_SENTENCE = re.compile(
    r"(?:[^.。\n]|\.(?=\S)){1,80}?(?:: |\b(?:is|now|be) |[是为:] ?)([!-+\--~]{8,100}?)(?=$|[\s,;。]|\.(?!\S))"
)
_NAMES_SOMETHING_ELSE = re.compile(r"\w+ (?!(?:for|of|on|to|and|when)\b)[a-z]|密码(?!登[录入陆]|[进连解])[^,。]")
_NUMBER = re.compile(r"\d[\d-]*#?")
_NAME_AND_PASSWORD = re.compile(r"[\w.@-]{2,60} ?[/:] ?([!-~]{4,100})")
_WHOLE_KEY = re.compile(r"[A-Za-z0-9]{32,}")
_NEXT_FIELD = re.compile(r"</|[;&][A-Za-z_]{1,30}=")
_CLOSERS = ".,;:)]}\"'`"
# How far from a label the words that bear on it can lie.
_REACH = 240


def labelled_secrets(text: str, lowered: str) -> Iterator[Secret]:
    if not _CUE.search(lowered):
        return
    # A few letters, such as İ, are two in lower case.
    folded = fold_characters(lowered).replace("’", "'") if len(lowered) == len(text) else fold_in_place(text)
    for found in _LABEL.finditer(folded):
        label = _Label(text, folded, found)
        if found["password"]:
            kind, span = (
                SecretKind.PASSWORD,
                label.password_after() or label.password_before() or label.password_later(),
            )
        elif found["login"]:
            kind, span = SecretKind.PASSWORD, label.password_after_a_name()
        else:
            kind, span = SecretKind.API_KEY, label.key_after(is_vague=bool(found["bare"]))
        if span:
            yield Secret(kind, *span)


class _Label:
    """Words are read in the folded text, and values in the text itself. Their places agree."""

    def __init__(self, text: str, folded: str, found: re.Match[str]) -> None:
        self.text, self.folded = text, folded
        self.word, (self.start, self.end) = found[0], found.span()
        self.link = _LINK.match(folded, self.end)

    def password_after(self) -> Span | None:
        start, value, is_quoted = self._value()
        if self.word == "pin" and (self._is_harmless() or not value.isdecimal()):
            return None
        if self.word == "pass" and not looks_made_up(value):
            return None
        # With no verb or sign between them, "password manager" and "pin 1234 to the top" are more likely.
        if not (self.link and self.link["firm"]):
            takes_a_number = self.link or self.word == "password" or not self.word.isascii()
            if not (is_quoted or looks_made_up(value) or (takes_a_number and _NUMBER.fullmatch(value))):
                return None
        end = start + len(value)
        rest = "" if self._is_a_setting() else self.folded[end : end + _REACH]
        length = password_length(value, rest, is_quoted=is_quoted)
        return (start, start + length) if length else None

    def password_before(self) -> Span | None:
        """As in "hunter2 is the password", but not "1Password is the password manager"."""
        if _NAMES_SOMETHING_ELSE.match(self.folded, self.start, self.start + _REACH):
            return None
        found = _VALUE_FIRST.search(self.folded, max(self.start - _REACH, 0), self.start)
        return found.span(1) if found and looks_made_up(self.text[found.start(1) : found.end(1)]) else None

    def password_later(self) -> Span | None:
        """As in "the password, which Bo chose, is Tundra#5x". So far from its label, it must look the part."""
        found = self.word not in ("pin", "pass", "pwd") and _LATER_IN_THE_SENTENCE.match(self.folded, self.end)
        return found.span(1) if found and looks_like_a_password(self.text[found.start(1) : found.end(1)]) else None

    def password_after_a_name(self) -> Span | None:
        if not (found := self.link and _NAME_AND_PASSWORD.match(self.text, self.link.end())):
            return None
        start, value = found.start(1), found[1].rstrip(_CLOSERS)
        return (start, start + len(value)) if "/" not in value and looks_made_up(value) else None

    def key_after(self, *, is_vague: bool) -> Span | None:
        start, value, _is_quoted = self._value()
        # "Token 3f2a" may name one, but nobody names one by the whole of it.
        is_vague = is_vague or not (self.link or _WHOLE_KEY.fullmatch(value))
        is_a_key = could_be_a_key(value, is_vague=is_vague, is_a_setting=self._is_a_setting())
        return (start, start + len(value)) if is_a_key and not self._is_harmless() else None

    def _is_harmless(self) -> bool:
        return _HARMLESS.search(self.folded, max(self.start - _LONGEST_HARMLESS, 0), self.start) is not None

    def _is_a_setting(self) -> bool:
        """As in `DB_PASSWORD=tidepool`, where even a plain word is a value."""
        return self.text[self.start : self.end].isupper() and self.text.startswith("=", self.end)

    def _value(self) -> tuple[int, str, bool]:
        """Its place, its characters, and whether quotes set it apart. It is empty if nothing follows."""
        if self.link:
            place = self.link.end()
        elif self.folded.startswith(" ", self.end):
            place = self.end + 1
        elif not self.word.isascii():
            place = self.end
        else:
            # The word only goes on, as in `password_reset`.
            return self.end, "", False
        if not (found := _VALUE.match(self.text, place)) or not (group := found.lastgroup):
            return place, "", False
        if group == "plain":
            return place, _NEXT_FIELD.split(found[group], maxsplit=1)[0].rstrip(_CLOSERS), False
        return found.start(group), found[group], True
