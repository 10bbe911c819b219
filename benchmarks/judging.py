"""What the inbox finds in the corpus's held-out stores, how far its confidence can be trusted, and how fast it is.

Those stores have writers and domains of their own, and serve for nothing else.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from benchmarks.installations import empty_installation, waiting
from benchmarks.processes import family_of, megabytes
from memoryhub.conflicts.verdicts import Relation
from tests.hub import Hub
from training.corpus import Store, read_stores

BANDS = (0.5, 0.7, 0.85, 0.95, 1.001)
RELATIONS = {"conflict": Relation.CONFLICT, "merge": Relation.DUPLICATE}


@dataclass(frozen=True)
class Card:
    store: Store
    kind: str
    confidence: float
    places: list[int]

    @property
    def rightly_joined(self) -> list[int]:
        """The places of the lines that stand in the card's relation to an earlier one on it."""
        return [
            newer
            for newer in self.places
            if any(self.store.relation(older, newer) == RELATIONS[self.kind] for older in self.places if older < newer)
        ]

    @property
    def false(self) -> int:
        return len(self.places) - 1 - len(self.rightly_joined)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-models", action="store_true")
    options = parser.parse_args()
    stores = read_stores("held-out")
    with ExitStack() as stack:
        installation = stack.enter_context(empty_installation())
        settings = {"MEMORYHUB_MODEL_DIR": str(installation.folder)} if options.without_models else {}
        if not options.without_models:
            installation.run("models", "fetch")
        hub, database = (
            stack.enter_context(installation.serving(**settings)),
            stack.enter_context(installation.connect()),
        )
        token = hub.token("--agent", "writer")

        def write(user_id: str, texts: list[str]) -> list[str]:
            items = [{"text": text, "user_id": user_id, "source": "stated"} for text in texts]
            return [one.get("id", "") for one in hub.api(token, "POST", "/memories/batch", {"items": items})["items"]]

        def wait() -> None:
            while waiting(database, ("comparison",) if options.without_models else ("embedding", "judging")):
                time.sleep(0.5)

        # Loads the models, which a running server does once.
        write("warm-up", ["Noor is a vegetarian", "Noor's favourite dinner is steak"])
        wait()
        started = time.monotonic()
        ids = {store.name: write(store.name, [line.text for line in store.lines]) for store in stores}
        wait()
        seconds = time.monotonic() - started
        cards = list(_cards(hub, token, stores, ids))
        resident = sum(megabytes(pid, "VmHWM") for pid in family_of(hub.server.pid))
    _report(stores, cards)
    print(f"\n{sum(map(len, ids.values())) / seconds:.1f} memories a second, in {resident} MB at the peak.")


def _cards(hub: Hub, token: str, stores: list[Store], ids: dict[str, list[str]]) -> Iterator[Card]:
    by_name = {store.name: store for store in stores}
    page: dict[str, Any] = {"next": ""}
    while page["next"] is not None:
        page = hub.api(token, "GET", "/proposals?limit=200" + (f"&cursor={page['next']}" if page["next"] else ""))
        for one in page["items"]:
            if one["kind"] in RELATIONS and (store := by_name.get(one["user_id"])):
                yield Card(store, one["kind"], one["confidence"], [*map(ids[store.name].index, one["memory_ids"])])


def _report(stores: list[Store], cards: list[Card]) -> None:
    conflicts, merges = ([card for card in cards if card.kind == kind] for kind in RELATIONS)
    found = {(card.store.name, place) for card in conflicts for place in card.rightly_joined}
    planted = [(store, place, line) for store in stores for place, line in enumerate(store.lines) if line.kind]
    for group in [*sorted({store.name.split("-")[0] for store in stores}), ""]:
        hits = [(store.name, place) in found for store, place, _line in planted if store.name.startswith(group)]
        false = sum(card.false for card in conflicts if card.store.name.startswith(group))
        size = sum(len(store.lines) for store in stores if store.name.startswith(group))
        print(f"{group or 'all':8} {sum(hits)} of {len(hits)} found, {100 * false / size:.1f} false per 100 of {size}")
    totals = Counter(line.kind for _store, _place, line in planted)
    hit = Counter(line.kind for store, place, line in planted if (store.name, place) in found)
    print(", ".join(f"{kind} {hit[kind]} of {total}" for kind, total in totals.items()))
    duplicates = sum(line.relation == Relation.DUPLICATE for store in stores for line in store.lines)
    right, false = sum(len(card.rightly_joined) for card in merges), sum(card.false for card in merges)
    print(f"Duplicates: {right} of {duplicates} found, and {false} false.\n")
    for low, high in pairwise(BANDS):
        if band := [card for card in conflicts if low <= card.confidence < high]:
            stated = sum(card.confidence for card in band) / len(band)
            print(f"Conflicts from {low}: {sum(not card.false for card in band)} of {len(band)} right, at {stated:.2f}")


if __name__ == "__main__":
    main()
