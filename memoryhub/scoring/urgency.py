"""Which card should a reviewer see first? The one that does the most harm while it waits."""

import math

from memoryhub.vocabulary import ProposalKind

# A conflict or a bad lesson misleads agents now. A held write only waits. Clutter does little harm.
RISK = {
    ProposalKind.CONFLICT: 8,
    ProposalKind.CHALLENGE: 8,
    ProposalKind.ADMIT: 6,
    ProposalKind.QUESTION: 5,
    ProposalKind.EXPIRE: 4,
    ProposalKind.PROMOTE: 3,
    ProposalKind.MERGE: 2,
}
CLUTTER = 1
# Above any sum of the rest: whoever planted one memory may be writing more.
SUSPECT_URGENCY = 20


def urgency(kind: ProposalKind, *, confidence: float, importance: float, recalls: int, is_suspect: bool = False) -> int:
    """In coarse steps, so that cards which are much alike stay in the order in which they came."""
    is_sure = confidence >= 0.75
    risk = SUSPECT_URGENCY if is_suspect and kind == ProposalKind.ADMIT else RISK.get(kind, CLUTTER)
    return risk + is_sure + int(3 * importance) + min(int(math.log10(1 + 9 * recalls)), 4)
