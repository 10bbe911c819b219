"""The inverted index and its BM25. Texts are short, so a term counts once however often it occurs."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memoryhub.search.arrays import NO_SLOTS, Mask, Scores, Slots, best, view
from memoryhub.search.timeline import Timeline
from memoryhub.search.vectors import NO_ROW, Sketches, Vector, Vectors
from memoryhub.vocabulary import Tier

UNSET = 0
# The usual constants.
SATURATION = 1.2
LENGTH_PENALTY = 0.75
# Up to this many entries, to measure them all is as quick as to choose among them.
READ_WHOLE_UP_TO = 20_000
# Of more, so many are chosen by their sketches.
BY_SKETCH = 1_000


@dataclass(slots=True)
class Entry:
    item_id: UUID
    tier: str
    agent_id: str
    run_id: str
    terms: str
    searchable: bool
    expires_at: datetime | None
    demoted: bool = False
    digest: str = ""
    """Identifies the text that is embedded."""
    conversation_id: UUID | None = None
    position: int = 0
    speaker: str = ""
    at: datetime | None = None
    """When a turn was said."""
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    id: int = 0
    """Higher for one that was indexed later."""


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which entries a search may return. A label matches itself and unset; an empty one matches all."""

    now: datetime
    """What has ended or expired by then is left out."""
    begun_by: datetime | None = None
    """Only what was true by then, if given."""
    or_lasting_past: datetime | None = None
    """What began after `begun_by` will also do, if it has not ended by this."""
    with_expired: bool = False
    tiers: Collection[str]
    agent_id: str = ""
    run_id: str = ""
    identity_of: str = ""
    include_demoted: bool = False
    among: Set[UUID] | None = None
    """Only these items, if given."""
    before: int | None = None
    """Only entries with a lower id, if given."""

    def admits(self, tier: str, agent_id: str, run_id: str) -> bool:
        """The rule for labels, for one entry. `Index.selected` applies it to all at once."""
        asked = [(self.agent_id, agent_id), (self.run_id, run_id)]
        if tier == Tier.IDENTITY:
            asked.append((self.identity_of, agent_id))
        return all(not wanted or label in ("", wanted) for wanted, label in asked)


class Hit(NamedTuple):
    item_id: UUID
    score: float


class Index:
    """An inverted index, with vectors. Entries only append: a changed one takes a new slot and its old slot dies."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.ids: list[UUID] = []
        self.terms: list[str] = []
        self.lengths = array("I")
        self.total_length = 0
        self.timeline = Timeline()
        self._slots: dict[UUID, int] = {}
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        self._dead_postings: Counter[str] = Counter()
        self._codes = {"": UNSET}
        self._entry_ids = array("q")
        self._alive = array("B")
        self._demoted = array("B")
        self._tiers = array("I")
        self._agents = array("I")
        self._runs = array("I")
        self._starts = array("d")
        self._ends = array("d")
        self._expiries = array("d")
        self._digests: list[str] = []
        self._vectors = Vectors()
        self._sketches = Sketches()
        self._rows = array("i")
        for entry in entries:
            self.put(entry)

    def __len__(self) -> int:
        return len(self._slots)

    def put(self, entry: Entry) -> None:
        if (old := self._slots.pop(entry.item_id, None)) is not None:
            self._alive[old] = False
            self.total_length -= self.lengths[old]
            self._dead_postings.update(self.terms[old].split())
            self.timeline.remove(old)
        if not entry.searchable:
            return
        slot = self._slots[entry.item_id] = len(self.ids)
        terms = entry.terms.split()
        for term in terms:
            self._postings[term].append(slot)
        self.ids.append(entry.item_id)
        self.terms.append(entry.terms)
        self.timeline.append(entry.conversation_id, entry.position, entry.speaker, entry.at)
        self.total_length += len(terms)
        self._entry_ids.append(entry.id)
        self._alive.append(True)
        self._demoted.append(entry.demoted)
        self.lengths.append(len(terms))
        self._tiers.append(self._code(entry.tier))
        self._agents.append(self._code(entry.agent_id))
        self._runs.append(self._code(entry.run_id))
        self._starts.append(entry.valid_from.timestamp() if entry.valid_from else -math.inf)
        self._ends.append(entry.valid_until.timestamp() if entry.valid_until else math.inf)
        self._expiries.append(entry.expires_at.timestamp() if entry.expires_at else math.inf)
        self._digests.append(entry.digest)
        self._rows.append(row := self._vectors.row_of(entry.item_id, entry.digest))
        if row != NO_ROW:
            self._sketches.put(slot, self._vectors[row])

    def put_vector(self, item_id: UUID, digest: str, vector: Vector) -> None:
        """It may come before or after its entry, and counts only while their digests agree."""
        if not self._vectors.fits(vector):
            return
        row = self._vectors.put(item_id, digest, vector)
        if (slot := self._slots.get(item_id)) is not None and self._digests[slot] == digest:
            self._rows[slot] = row
            self._sketches.put(slot, vector)

    def vector_of(self, item_id: UUID) -> Vector | None:
        slot = self._slots.get(item_id)
        return None if slot is None or self._rows[slot] == NO_ROW else self._vectors[self._rows[slot]]

    def comparable_with(self, vector: Vector) -> Mask:
        mask: Mask = (view(self._rows) != NO_ROW) & self._vectors.fits(vector)
        return mask

    def cosines(self, vector: Vector, slots: Slots | slice = slice(None)) -> Scores:
        """NaN where there is no vector."""
        return self._vectors.cosines(vector, view(self._rows)[slots])

    def near(self, vector: Vector, selected: Mask) -> Slots:
        """The selected slots that are worth measuring: all that have a vector, unless those are many."""
        eligible = selected & self.comparable_with(vector)
        if np.count_nonzero(eligible) <= READ_WHOLE_UP_TO:
            return np.flatnonzero(eligible)
        return self._sketches.near(vector, eligible, BY_SKETCH)

    def holding(self, term: str) -> Slots:
        """The live slots in which a term occurs, in order."""
        slots = view(self._postings.get(term, array("I"))).astype(np.intp)
        return np.compress(view(self._alive)[slots], slots) if term in self._dead_postings else slots

    def holding_all(self, words: Sequence[Iterable[Iterable[str]]]) -> Slots:
        """The live slots that have, for each word, every term of one of its spellings."""
        if not words:
            return NO_SLOTS
        spelt = ([reduce(np.intersect1d, map(self.holding, terms)) for terms in word] for word in words)
        return reduce(np.intersect1d, (reduce(np.union1d, spellings) for spellings in spelt))

    def frequency(self, term: str) -> int:
        """How many live entries hold a term."""
        return len(self._postings.get(term, ())) - self._dead_postings.get(term, 0)

    def selected(self, selection: Selection) -> Mask:
        mask: Mask = (view(self._alive) > 0) & (view(self._ends) > selection.now.timestamp())
        if not selection.with_expired:
            mask &= view(self._expiries) > selection.now.timestamp()
        if selection.begun_by:
            past = selection.or_lasting_past.timestamp() if selection.or_lasting_past else math.inf
            lasts = np.minimum(view(self._ends), view(self._expiries)) > past
            mask &= lasts | (view(self._starts) <= selection.begun_by.timestamp())
        mask &= self._among(self._tiers, selection.tiers)
        if not selection.include_demoted:
            mask &= view(self._demoted) == 0
        if selection.agent_id:
            mask &= self._among(self._agents, ("", selection.agent_id))
        if selection.run_id:
            mask &= self._among(self._runs, ("", selection.run_id))
        if selection.identity_of:
            mask &= ~self._among(self._tiers, (Tier.IDENTITY,)) | self._among(self._agents, ("", selection.identity_of))
        if selection.before is not None:
            mask &= view(self._entry_ids) < selection.before
        if selection.among is not None:
            listed = np.zeros_like(mask)
            listed[[self._slots[item_id] for item_id in self._slots.keys() & selection.among]] = True
            mask &= listed
        return mask

    def _code(self, label: str) -> int:
        return self._codes.setdefault(label, len(self._codes))

    def _among(self, column: "array[int]", labels: Iterable[str]) -> Mask:
        mask = np.zeros(len(column), dtype=np.bool_)
        for label in labels:
            if label in self._codes:
                mask |= view(column) == self._codes[label]
        return mask


def search(indexes: Sequence[Index], terms: Iterable[str], selection: Selection, limit: int) -> list[Hit]:
    """BM25 over several indexes as if they were one. Of equal scores, the newer id comes first."""
    size = sum(map(len, indexes))
    mean_length = sum(index.total_length for index in indexes) / max(size, 1)
    if not mean_length:
        return []
    holders = {term: [index.holding(term) for index in indexes] for term in terms}
    rarity = {term: rarity_of(sum(map(len, slots)), size) for term, slots in holders.items()}
    hits = []
    for number, index in enumerate(indexes):
        scores = np.zeros(len(index.ids), dtype=np.float32)
        for term, slots in holders.items():
            scores[slots[number]] += rarity[term]
        scores *= length_factors(view(index.lengths), mean_length) * index.selected(selection)
        hits += [Hit(index.ids[slot], float(scores[slot])) for slot in best(scores, scores > 0, limit)]
    return sorted(hits, key=lambda hit: (hit.score, hit.item_id), reverse=True)[:limit]


def rarity_of(holders: int, size: int) -> float:
    return math.log(1 + (size - holders + 0.5) / (holders + 0.5))


def length_factors(lengths: NDArray[np.uint32], mean_length: float, penalty: float = LENGTH_PENALTY) -> Scores:
    """1 for a text of the mean length, and more for a shorter one."""
    relative = lengths.astype(np.float32) / mean_length
    factors = (SATURATION + 1) / (1 + SATURATION * (1 - penalty + penalty * relative))
    return factors.astype(np.float32, copy=False)
