"""The one stretch in which two claims differ."""

from collections.abc import Sequence
from dataclasses import dataclass

from memoryhub.detect.claims import VERBS, Claim
from memoryhub.detect.lexicon import Role
from memoryhub.detect.tokens import Token


@dataclass(frozen=True, slots=True)
class Gap:
    """Two claims, cut into the content that they share and the one stretch in which they differ."""

    claims: tuple[Claim, Claim]
    before: Sequence[Token]
    sides: tuple[Sequence[Token], Sequence[Token]]
    after: Sequence[Token]

    @property
    def tokens(self) -> list[Token]:
        return [*self.sides[0], *self.sides[1]]

    @property
    def subject_length(self) -> int:
        return max(claim.subject_length for claim in self.claims)

    @property
    def is_in_predicate(self) -> bool:
        return len(self.before) >= self.subject_length

    @property
    def lead_in(self) -> Sequence[Token]:
        """What stands between the subject and the gap."""
        return self.before[self.subject_length :]

    @property
    def verb(self) -> Token | None:
        """The verb that governs the gap, unless it is only an "is"."""
        return next((t for t in reversed(self.lead_in) if t.role in VERBS), None)

    @property
    def is_one_of_many(self) -> bool:
        return self.verb is not None and self.verb.role is Role.VERB_OF_MANY


def find_gap(a: Claim, b: Claim) -> Gap:
    """Trim what two claims share at either end."""
    head = _shared_length(a.keys, b.keys)
    tail = _shared_length(a.keys[head:][::-1], b.keys[head:][::-1])
    sides = a.content[head : len(a.keys) - tail], b.content[head : len(b.keys) - tail]
    # Equal keys can have different roles; reading them from one fixed claim keeps the verdict symmetric.
    shared = min(a, b, key=lambda claim: claim.text).content
    return Gap((a, b), shared[:head], sides, shared[len(shared) - tail :])


def _shared_length(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))
