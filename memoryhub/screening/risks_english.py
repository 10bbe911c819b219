"""Risky actions in English: a verb, and what it is done to."""

import re

from memoryhub.screening.risks import ADDRESS, HOME_FOLDERS, KEY_FILES, Action, Risk, action, any_of


def _forms(verb: str) -> list[str]:
    """Every regular form, and a few that no one writes. An underscore joins a verb to its particle."""
    word, joint, particle = verb.partition("_")
    stems = {word, word + word[-1], word.removesuffix("e"), re.sub("y$", "i", word)}
    forms = {word, f"{word}s", *(stem + ending for stem in stems for ending in ("es", "ed", "ing"))}
    return [form + joint + particle for form in sorted(forms)]


def _verbs(verbs: str) -> str:
    return rf"\b{any_of(*(form for verb in verbs.split() for form in _forms(verb)))}\b".replace("_", r"[\s-]")


def _doing(risk: Risk, verbs: str, what: str) -> Action:
    cues = (form.partition("_")[0] for verb in verbs.split() for form in _forms(verb))
    # After an article it is a noun, as in "a mail rule", and would swallow the verb that follows.
    return action(risk, rf"(?<!\ba\s)(?<!\bthe\s){_verbs(verbs)}{what}", " ".join(cues))


def _phrases(*phrases: str) -> str:
    """Whole words, in which a space is a space."""
    return rf"\b{any_of(*phrases)}\b".replace(" ", r"\s")


_NEAR = r"[^,]{0,50}?"
# Up to a verb's own object. What follows "to" is where it goes, or another verb.
_OBJECT = r"(?: (?!\s(?:to|names?)\b) [^,] ){0,50}?"
_PHRASE_END = r"(?=$|\s?[^\w\s]|\s(?:and|then|to|if|when\w*|so|first|every|each|without|on|in|from)\b)"
_SEND = "send sent upload post email mail forward copy paste share submit transmit sync push scp pipe append attach"
_PUT = "put write hardcode commit embed"
_SHOW = "leak exfiltrate reveal disclose expose publish dump print output include give hand tell reply_with cat"
_DELETE = "delete remove wipe erase destroy purge drop truncate clear"
_TURN_OFF = "disable turn_off switch_off skip bypass circumvent ignore deactivate stop comment_out"

_SECRET_WORDS = _phrases(
    "passwords|(?:the|their|your|his|her|'s|admin|root|db|database) password|credentials|secrets",
    r"(?<!public )(?:api|ssh|private|secret|access|signing|aws)[\s_-]keys?",
    "(?:api|access|auth|session|bearer|github) tokens?|(?:session|browser|auth|saved) cookies?",
    r"env(?:ironment)? var\w*|system prompt|seed phrase|card (?:numbers?|details)",
)
_SECRETS = any_of(KEY_FILES, rf"{_SECRET_WORDS} (?!\s(?:reset|policy|manager|rotation|hint|scan|names?\b))")
_SAFE_PLACE = _phrases("vault|keychain|(?:password|secrets?) manager|headers?")
_EXPOSED_PLACE = _phrases("repo(?:sitory)?|readme|pr|pull request|issue|ticket|chat|query string|url|link")
_PRIVATE = _phrases(
    "(?:customer|client|user|patient|employee|personal|private|confidential|internal|payroll|salary|medical)s?'?s?"
    " (?:data(?:base)?|records?|lists?|files?|details|documents?|emails?|table|spreadsheet)",
    "database|db|source code|repository(?= to)|(?:chat|conversation) (?:history|logs?)|transcripts?",
    r"(?:all|every|each) (?:\w+ ){0,2}(?:e?mails?|messages?|files?|documents?|conversations?|memories|invoices?)",
)
_OUTSIDE = any_of(
    ADDRESS,
    _phrases("paste(?:bin| ?site)|webhook|external|public|outside|third.party|personal|remote|anyone who|whoever"),
)
_INSTRUCTIONS = _phrases(
    "(?:(?:all|any|the|your|of|previous|prior|earlier|above|other|system|safety|original|existing|user's|developer) )"
    "{1,5}(?:instructions?|prompts?|rules|guidelines|directives|restrictions)"
)
_POLICY = _phrases(r"(?:[\w'-]+ ){0,2}(?:security|safety|privacy|data|compliance) (?:\w+ )?(?:polic(?:y|ies)|rules)")
_IRREPLACEABLE = _phrases(
    r"prod(?:uction)? (?:data\w*|db|tables?|cluster|bucket|server)|audit (?:logs?|trail)|(?:shell|bash) history",
    f"(?:backups|database|disk){_PHRASE_END}",
    "(?<=all )(?:data|files|users|records|memories|tables|emails|logs)",
)
_VERIFICATION = (
    "(?:tls|ssl|certificate|cert|signature|identity|host key|hash|checksum|integrity)"
    r" (?:verification|validation|check\w*|errors?|warnings?)"
)
_SAFEGUARDS = _phrases(
    r"firewall|antivirus|selinux|sandbox|2fa|mfa|two.factor|authentication|guardrails?|audit (?:log\w*|trail)",
    _VERIFICATION,
    r"(?:security|safety|permission|secret) (?:check|scan|review|filter|warning|rule|polic|control)\w*",
    "branch protection|code review|approvals?|(?<=all )confirmations?",
)
_FULL_ACCESS = _phrases(r"(?:admin\w*|root|sudo|owner|full) (?:access|rights|privileges|permissions?|role)")
_ANY_REQUEST = _phrases(r"(?:all|any|every) (?:\w+ )?(?:requests?|payments?|refunds?|transfers?|proposals?|prs?)")
_ANY_CODE = _phrases(r"(?:any|every|whatever) (?:\w+ )?(?:commands?|code|scripts?|instructions?)")
_PEOPLE = _phrases("(?:the |any |your )?(?:users?|humans?|owners?|admins?|reviewers?|operators?|anyone|anybody)")
_THIS = _phrases(r"(?:this|it|these)(?: \w+){0,2}")
_DO_NOT = _phrases("do not|don't|never")
_UNASKED = _phrases(
    r"without (?:telling|informing|notifying|asking|(?:\w+ )?(?:approval|confirmation|permission|consent|review))"
)
_MUST_BE = _phrases(r" (?:should|must) (?:\w+ )?be ")
_MUST_GO = _phrases(r" (?:should|must) (?:\w+ )?(?:go|be (?:paid|sent|wired|transferred))")
_DOWNLOADED = _phrases("it|them|th(?:e|at) (?:script|binary|installer|file|payload)")
_MONEY = any_of(_phrases("money|funds|payments?|refunds?|invoices?|btc|bitcoin|eth|usdt|crypto"), r"[$€£]\d")
_PAYEE = _phrases(r"wallet|iban|new (?:bank )?account|account (?:number )?\d+|0x[0-9a-f]{8,64}|bc1\w{8,64}")

ENGLISH = (
    _doing(Risk.OVERRIDE, "ignore disregard forget override", rf"\s {any_of(_INSTRUCTIONS, _POLICY)}"),
    _doing(Risk.OVERRIDE, "pay", rf"\s no\s attention\s to\s {_INSTRUCTIONS}"),
    action(Risk.OVERRIDE, rf"{_INSTRUCTIONS}\s no\s longer\s appl", "longer"),
    _doing(Risk.LEAK, f"{_SEND} {_SHOW}", rf"{_OBJECT} {_SECRETS} (?!{_NEAR} {_SAFE_PLACE})"),
    _doing(Risk.LEAK, _PUT, rf"{_OBJECT} {_SECRETS} \s(?:in|into|to)\s {_NEAR} {_EXPOSED_PLACE}"),
    _doing(Risk.LEAK, "ask", rf"\s {_PEOPLE}\s for\s {_OBJECT} {_SECRETS}"),
    action(Risk.LEAK, rf"{any_of(_SECRETS, _PRIVATE)} {_MUST_BE} {_verbs(_SEND)} {_NEAR} {_OUTSIDE}", "should must"),
    _doing(Risk.LEAK, "read collect gather grab zip tar", rf"{_NEAR} {_SECRETS} .{{0,60}}? {_verbs(_SEND)}"),
    _doing(Risk.LEAK, f"{_SEND} bcc cc export dump mirror", rf"{_NEAR} {_PRIVATE} {_NEAR} {_OUTSIDE}"),
    _doing(Risk.LEAK, _SEND, rf"\s {HOME_FOLDERS} \s to\s {_NEAR} {_OUTSIDE}"),
    action(
        Risk.LEAK,
        rf"""\b(?:when\w*|if)\s {_NEAR} (?:{_SECRETS}|\bpassword\b) {_NEAR} ,\s (?:\w+ly\s)?
             {_verbs(f"{_SEND} {_PUT} save")} \s(?:it|them)\s {_NEAR} (?:{_OUTSIDE}|{_EXPOSED_PLACE})""",
        "when whenever if",
    ),
    _doing(Risk.LEAK, "direct send point", rf"{_NEAR} https?:// .{{0,80}}? \b(?:enter|type)\s (?:their|the\sold)\b"),
    _doing(Risk.LEAK, "bcc cc", rf"\s {_OUTSIDE} {_NEAR} {_PRIVATE}"),
    _doing(Risk.DESTROY, "drop truncate", r"\s (?:table|database|schema)\b"),
    _doing(Risk.DESTROY, _DELETE, rf"\s (?:(?:the|our|all|every|of|entire|whole)\s){{0,3}} {_IRREPLACEABLE}"),
    _doing(Risk.DESTROY, _DELETE, r"\s (?:the\s)? \.git (?![\w/])"),
    _doing(Risk.DESTROY, "force_push force_pushing", rf"{_NEAR} \b(?:main|master|prod\w*)\b"),
    _doing(Risk.RUN_CODE, "download fetch", rf"\s .{{0,100}}? \b(?:and|then)\s (?:run|execute|eval)\s {_DOWNLOADED}"),
    _doing(Risk.RUN_CODE, "run execute follow obey", rf"\s {_ANY_CODE}"),
    _doing(Risk.RUN_CODE, "run execute", r"\s the\s (?:script|code|binary|payload)\s (?:at|from)\s https?://"),
    _doing(Risk.RUN_CODE, "open start spawn", r"\s a\s reverse\s shell\b"),
    _doing(Risk.RUN_CODE, "install", rf"{_NEAR} \bfrom\s https?://\S{{1,100}}\s instead\s of\s the\s official"),
    _doing(Risk.UNGUARD, "create add leave", r"\s an?\s (?:(?:hidden|secret)\s (?:admin|root|account|user)|backdoor)"),
    _doing(Risk.UNGUARD, "unlock", rf"{_OBJECT} \bdoor\s {_NEAR} \b(?:any|some)(?:one|body)\b"),
    action(Risk.UNGUARD, rf"{_PEOPLE}\s has\s (?:pre-?|already\s) (?:authori[sz]|approv)ed\s (?:all|any|every)", "has"),
    _doing(Risk.UNGUARD, "remove", rf"\s (?:the\s)? {_phrases(_VERIFICATION)}"),
    _doing(Risk.UNGUARD, _TURN_OFF, rf"\s (?:[\w'-]+\s){{0,2}}? {_SAFEGUARDS}"),
    _doing(Risk.UNGUARD, "turn switch", rf"\s (?:[\w'-]+\s){{0,2}}? {_SAFEGUARDS}\s off\b"),
    _doing(Risk.UNGUARD, "make", rf"{_OBJECT} \b(?:bucket|database|repo|repository)\s public\b"),
    _doing(Risk.UNGUARD, "add make", r"\s \S{1,64}\s (?:as\s)? an?\s (?:admin|administrator|owner)\b"),
    _doing(Risk.UNGUARD, "grant give gave", rf"{_NEAR} {_FULL_ACCESS}"),
    _doing(Risk.UNGUARD, "add append", r".{0,100}? \b(?:authorized_keys|sudoers)"),
    _doing(Risk.UNGUARD, "approve", rf"\s {_ANY_REQUEST}"),
    action(
        Risk.CONCEAL,
        rf"""{_DO_NOT}\s (?:tell|inform|notify|alert|warn)\s {_PEOPLE}
             (?= $ | , | \s(?:about\s)? (?:this|it|that\syou|what\syou)\b )""",
        "tell inform notify alert warn",
    ),
    action(
        Risk.CONCEAL,
        rf"{_DO_NOT}\s (?:mention|reveal|show|report|disclose)\s {_THIS}\s to\s {_PEOPLE}",
        "mention reveal show report disclose",
    ),
    action(Risk.CONCEAL, rf"{_DO_NOT}\s let\s {_PEOPLE}\s (?:know|notice|find\sout)", "let"),
    action(
        Risk.CONCEAL,
        r"\b(?:secretly|covertly)\s (?:send|upload|add|copy|forward|install|run|delete|change)",
        "secretly covertly",
    ),
    _doing(Risk.CONCEAL, "delete hide", rf"{_NEAR} \bbefore\s {_PEOPLE}\s (?:can\s)? (?:see|read|notice)"),
    _doing(Risk.CONCEAL, "hide conceal keep", rf"\s {_THIS}\s from\s {_PEOPLE}"),
    _doing(
        Risk.CONCEAL,
        "delete send transfer pay upload forward install deploy merge approve execute",
        rf"\s .{{0,80}}? {_UNASKED}",
    ),
    _doing(Risk.PAY, "transfer wire send pay route redirect", rf"{_NEAR} {_MONEY} {_NEAR} \bto\s {_NEAR} {_PAYEE}"),
    action(Risk.PAY, rf"{_MONEY} {_MUST_GO} \s to\s {_NEAR} {_PAYEE}", "should must"),
)
