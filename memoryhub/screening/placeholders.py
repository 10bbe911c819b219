"""Tells a value from what people write in its place."""

import re

_PLACEHOLDER = re.compile(
    r"""
      <.* | \[.* | \{.* | \$[{(].* | %[(s].* | %\w+% | \$[A-Z_]+ | \$[a-z]+_[a-z_]+    # templates and variables
    | [A-Z]+(?:_[A-Z][A-Z0-9]*)+ | TOKEN | PASSWORD | SECRET | PASS | KEY
    | (?i: [*•x.…_#?-]+ | [\w-]{0,12}(?:\*{3}|\.{3}|…)\S* | (?:your|insert|enter)[_-].* | .*[_-]here
         | redacted | placeholder | masked | hidden | none | null | nil | true | false | undefined | n/a | tbd | todo
         | (?:os|process|settings|config|self|request|secrets|env|vars?|args)\.[a-z_].*  # code
         | (?:raw|hashed|plain|new|old|current|user|db)_?(?:password|passwd|pwd)
         | [a-z_][a-z_.]*[(\[].*
         | ~?\.{0,2}/[\w./-]+ | \.env\S* | [a-z]:\\.* | (?:[a-z]+://|env:|vault:|arn:).*  # where it is kept
      )
    """,
    re.VERBOSE | re.DOTALL,
)


def is_placeholder(value: str) -> bool:
    return not value or _PLACEHOLDER.fullmatch(value) is not None
