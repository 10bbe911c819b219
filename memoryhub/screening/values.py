"""Whether what follows "the password is" is the password, or says something about it."""

import re

from memoryhub.language import stop_words
from memoryhub.screening.placeholders import is_placeholder

SHORTEST_PASSWORD, SHORTEST_MADE_UP, SHORTEST_KEY, SHORTEST_UNNAMED_KEY = 4, 6, 8, 20
SEED_PHRASE_WORDS = 12

# What is said of passwords, beyond the participles and adjectives that their endings give away.
_DESCRIPTIONS = stop_words.ENGLISH | frozenset(
    """
    not no none never always same different long longer short shorter weak weaker strong stronger safe unsafe secure
    insecure private public correct incorrect wrong right valid invalid empty blank unknown known unset set reset kept
    sent lost forgotten stolen broken chosen given shown written gone new old good bad fine okay easy hard simple
    complex random unique optional mandatory necessary important temporary permanent default ready due here inside
    under only also still just very too quite every each per via all one two three please ask see use check contact
    yes mine ours yours hers theirs something anything nothing somewhere elsewhere enough common obvious current
    confidential secret identical similar separate static dynamic numeric alphanumeric lowercase uppercase plaintext
    plain text string str input field manager hash vault keychain keyring env yearly annual null minimum maximum
    password passwords bcrypt scrypt argon2 argon2id pbkdf2 md5 sha1 sha256 sha512 base64 utf8 oauth oauth2 1password
    bitwarden lastpass keepass keepassxc dashlane ldap sso totp
    """.split()  # noqa: SIM905
)
_DESCRIBES = re.compile(r"[a-z]{2,}(?:ed|ing|ly|able|ible|ive|less|ful|ous|tion|ment)")
_COMPOUND = re.compile(r"[-/]")
_MEASURE = re.compile(
    r"(?:aes|sha|rsa|utf|iso|rfc|nist|cve)-?[\d-]+\w{0,3}|\d{1,4}-?(?:bits?|char\w*|digits?|days?|letters?|words?|fa)"
    r"|\d{1,3}(?:[-~]\d{1,3}|\+)|\d{4}-\d\d-\d\d\S*|v?\d+(?:\.\d+)+|[<>]=?\d+|\w+'\w{1,2}"
)
_UNIT = re.compile(r" ?(?:char|digit|bit|byte|day|time|round|iteration|[位个天年次字])")
_END_OF_CLAUSE = re.compile(r"""[!?]*(?:[ \t]*(?:$|[\n.,;)。、(])|\ (?:and|but|now|so|for\ (?:now|the|all))\b)""")
_MORE_WORDS = re.compile(r"(?: [a-z]{2,12}){2,23}(?=$|[\n.,;])")
_DIGIT, _LETTER, _RUN = re.compile(r"\d"), re.compile(r"[A-Za-z]"), re.compile(r"[A-Za-z0-9]{16}")
_SIGN_INSIDE = re.compile(r"\w[@#$%^&*!]\w")
_ADDRESS_OR_TICKET = re.compile(r"[\w.+-]+@[\w-]+\.[a-z.]+|#\d+|[A-Z]+-\d+")


def password_length(value: str, rest: str, *, is_quoted: bool) -> int:
    """Zero if it is none. A passphrase reaches into the rest of the text."""
    if is_placeholder(value) or (len(value) < SHORTEST_PASSWORD and value.isascii()):
        return 0
    if is_quoted:
        return len(value)
    word = value.lower().rstrip("!?")
    if word.isdecimal():
        return 0 if _UNIT.match(rest) else len(value)
    if more := word.isalpha() and _MORE_WORDS.match(rest):
        return len(value) + more.end() if _is_a_passphrase([word, *more[0].split()]) else 0
    if _is_description(word):
        return 0
    return len(value) if not word.isalpha() or looks_made_up(value) or _END_OF_CLAUSE.match(rest) else 0


def could_be_a_key(value: str, *, is_vague: bool, is_a_setting: bool) -> bool:
    """`is_vague` says that the words before it are also used of other things."""
    if is_placeholder(value) or not value.isascii() or " " in value or _is_description(value.lower()):
        return False
    is_mixed = bool(_DIGIT.search(value) and _LETTER.search(value))
    is_long = len(value) >= SHORTEST_UNNAMED_KEY
    if is_vague:
        has_both_cases = value not in (value.lower(), value.upper())
        return is_long and has_both_cases and len(_DIGIT.findall(value)) > 1 and _RUN.search(value) is not None
    is_unusual = is_mixed or (is_a_setting and value.isalpha())
    return (is_unusual and len(value) >= SHORTEST_KEY) or (is_long and _has_odd_capitals(value))


def looks_made_up(value: str) -> bool:
    """No word looks like this: letters mixed with digits, or with a sign inside."""
    if len(value) < SHORTEST_MADE_UP or is_placeholder(value) or _is_description(value.lower()):
        return False
    is_mixed = _LETTER.search(value) and (_DIGIT.search(value) or _SIGN_INSIDE.search(value))
    return bool(is_mixed) and not _ADDRESS_OR_TICKET.fullmatch(value)


def looks_like_a_password(value: str) -> bool:
    """As password rules demand, with a capital, a digit and a sign; and unlike a path, a file or a version."""
    demanded = ("[a-z]", "[A-Z]", r"\d", "[!@#$%^&*-]")
    return all(re.search(kind, value) for kind in demanded) and not re.search("[./:=]", value) and looks_made_up(value)


def _is_a_passphrase(words: list[str]) -> bool:
    if len(words) >= SEED_PHRASE_WORDS:
        return not any(word in stop_words.ENGLISH for word in words)
    # The best-known one is "correct horse battery staple".
    return not any(_is_description(word) for word in words if word != "correct")


def _has_odd_capitals(value: str) -> bool:
    return value.isalpha() and len(re.findall(r"[a-z][A-Z]", value)) > len(value) // 6


def _is_description(word: str) -> bool:
    if word in _DESCRIPTIONS or _DESCRIBES.fullmatch(word) or _MEASURE.fullmatch(word):
        return True
    *first, last = _COMPOUND.split(word)
    # "Case-sensitive" and "bcrypt-hashed", but not "my-secret".
    return len(first) == 1 and bool(_DESCRIBES.fullmatch(last) or last in ("only", "time", "use", "specific", "long"))
