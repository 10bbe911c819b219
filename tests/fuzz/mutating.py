"""Changes that keep a file's syntax whole, so that they get past its parser."""

import json
import re
from contextlib import suppress

AWKWARD = [
    *(None, True, False, 0, -1, 0.5, 2**31, 2**63, 10**30, 10**400, 1e308, -1e18, float("inf"), float("nan")),
    *("", " ", "*", "\0", "\ud800", "%s {0}", "²", "٣", "9" * 5000, "1e999", "nan", "-1", "../x", "[]", "{}", "null"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "9999-12-31", "2026-02-30", "2026-03-04T09:30:00"),
    *("31/31/31", "0000年0月0日", "24:61", "0" * 32, "!!binary x", "&a [*a]", "[" * 2000 + "]" * 2000),
    *([], [[]], [None], [1], ["x"], [{}], {}, {"": None}, {"text": []}, {"a": {"b": 1}}),
]
# An attribute's value, an element's text, a cell, what follows a key, or a number.
VALUE = re.compile(rb'(?<==")[^"]*|(?<=>)[^<>]+(?=<)|(?<=[,\t;])[^,\t;\n]+|(?<=: )[^\n]+|\d+')


def with_awkward_value(data, random):
    lines = data.split(b"\n")
    (index,) = random.choices(range(len(lines)), weights=[len(line) + 1 for line in lines])
    with suppress(ValueError, RecursionError):
        lines[index] = _in_json(json.loads(lines[index]), random)
        return b"\n".join(lines)
    if not (found := list(VALUE.finditer(data))):
        return data
    start, end = random.choice(found).span()
    return data[:start] + _encoded(str(random.choice(AWKWARD))) + data[end:]


def _in_json(document, random):
    root = [document]
    places = list(_places(root))
    holder, key = random.choice(places)
    other, other_key = random.choice(places)
    chance = random.random()
    if chance < 0.1 and holder is not root:
        del holder[key]
    else:
        holder[key] = json.loads(json.dumps(other[other_key])) if chance < 0.3 else random.choice(AWKWARD)
    return _encoded(json.dumps(root[0], ensure_ascii=False, separators=(",", ":")))


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def _encoded(text):
    return text.encode(errors="backslashreplace")
