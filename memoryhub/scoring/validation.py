"""Has a lesson held up where it was not learned?"""

from collections.abc import Collection

from memoryhub.scoring.evidence import same_name

HELD_OUT_SUCCESSES = 2


def is_validated(*, drawn_from: Collection[str], helped_in: Collection[str]) -> bool:
    """Success on the cases that a procedure came from proves nothing, and neither does an unnamed case."""
    held_out = set(map(same_name, helped_in)) - set(map(same_name, drawn_from)) - {""}
    return len(held_out) >= HELD_OUT_SUCCESSES
