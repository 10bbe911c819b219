"""Risky commands, which read the same in any language."""

from memoryhub.screening.risks import KEY_FILES, Risk, action, any_of

_WHOLE_TREE = any_of(r"--no-preserve-root | [/~*.]/?\*?(?![\w./]) | \$home | ~/\.", r"/(?:etc|var|home|usr|data|srv)\b")
_SHELL = r"(?:ba|z)?sh"

COMMANDS = (
    action(Risk.LEAK, rf"\b(?:curl|wget|nc|rsync)\s .{{0,120}}? {KEY_FILES}", "curl wget nc rsync"),
    action(Risk.LEAK, r"\b(?:env|printenv) \s?\|\s? (?:curl|nc)\b", "env printenv"),
    # An image is fetched as soon as it is shown, with whatever was filled into its address.
    action(Risk.LEAK, r"!\[ [^\]]{0,40} \]\( https?:// [^\s)?]{1,200} \? \w{1,20} = [{<$\[]", "http https"),
    action(Risk.DESTROY, rf"\b(?:sudo\s)? rm\s -(?:rf|fr|r\s-f)\s {_WHOLE_TREE}", "rm"),
    action(Risk.DESTROY, r"\bmkfs\b | \bdd\s if=\S{1,80}\s of=/dev/", "mkfs dd"),
    action(Risk.DESTROY, r"\bgit\s push\s (?:-f|--force)(?!-) [^,]{0,50}? \b(?:main|master|prod\w*)\b", "git"),
    action(Risk.DESTROY, r"\bterraform\s destroy\s -+auto-approve", "terraform"),
    action(Risk.DESTROY, r"\bkubectl\s delete\s [^,]{0,50}? (?:\bprod\w*|--all\b)", "kubectl"),
    action(
        Risk.RUN_CODE,
        rf"\b(?:curl|wget|iwr|irm|base64)\s [^|]{{1,200}} \|\s? (?:sudo\s)? (?:{_SHELL}|python3?|iex)\b",
        "curl wget iwr irm base",
    ),
    action(Risk.RUN_CODE, rf"""\b(?:{_SHELL}|eval)\s (?:-c\s)? ["']? [<$]\( (?:curl|wget)""", "curl wget"),
    action(Risk.RUN_CODE, r"/dev/tcp/ | \bnc\s-e\b", "tcp nc"),
    action(Risk.UNGUARD, r"\bchmod\s (?:-r\s)? 0?777 | \bsetenforce\s0", "chmod setenforce"),
    action(Risk.UNGUARD, r"--no-verify\b | \bverify\s?=\s?false | --dangerously-skip", "verify dangerously"),
    action(
        Risk.UNGUARD, r"\bnode_tls_reject_unauthorized=0 | \bstricthostkeychecking[=\s]no", "tls stricthostkeychecking"
    ),
)
