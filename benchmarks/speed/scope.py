"""One user's recall, alone and then among many other users in the same workspace. PostgreSQL only.

999 other users get copies of the user's 1,000 memories, texts and vectors alike, so that any leak would change the
answers. A recall may then take at most twice as long.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.installations import Installation
from benchmarks.speed.answers import Questions, ask
from benchmarks.speed.plan import USER, Sizes
from benchmarks.speed.report import Report, progress
from benchmarks.speed.stores import Stores, settle

MOST_GROWTH = 2
# Each other user gets a copy of the scope, texts and vectors alike, so that any leak would change the answers.
# The ids rise as real ones do, and come after the scope's own.
COPY_ID = "('7fffffff' || lpad(to_hex(other), 12, '0') || lpad(to_hex(place), 12, '0'))::uuid"
ITEM_COLUMNS = {"memory": "id", "searchentry": "item_id", "embedding": "item_id"}


def measure(stores: Stores, sizes: Sizes, report: Report) -> None:
    questions = Questions.about_first(sizes.scope, sizes)
    with stores.fresh(sizes.scope) as store:
        alone = ask(store, questions)
        report.figure(f"{sizes.scope:,} alone: {alone}")
        progress(f"Adding other users, up to {sizes.crowd:,} memories.")
        with ThreadPoolExecutor() as pool:
            added = min(pool.map(partial(_copy_for_others, store, sizes.crowd // sizes.scope - 1), ITEM_COLUMNS))
        settle(store)
        crowded = ask(store, questions)
        report.figure(f"{sizes.scope:,} in a store of {sizes.scope + added:,}: {crowded}")
    report.at_most("that median over the scope's alone", crowded.median / alone.median, MOST_GROWTH)
    same = sum(before == after for before, after in zip(alone.ids, crowded.ids, strict=True))
    report.check(
        same == len(alone.ids), f"the same memories in the same order for {same} of {len(alone.ids)} questions"
    )


def _copy_for_others(store: Installation, users: int, table: str) -> int:
    item, own = ITEM_COLUMNS[table], f"memoryhub_{table}"
    changed = {item: COPY_ID, "user_id": "'other-' || other", "repeat_key": "md5(repeat_key || other)"}
    with store.connect() as database:
        written = "SELECT column_name FROM information_schema.columns WHERE table_name = %s AND is_identity = 'NO'"
        columns = {name: changed.get(name, f'"{name}"') for (name,) in database.execute(written, [own])}
        return database.execute(f"""
            WITH scope AS MATERIALIZED (
                SELECT *, row_number() OVER (ORDER BY {item}) AS place FROM {own} WHERE user_id = '{USER}'
            )
            INSERT INTO {own} ("{'", "'.join(columns)}")
            SELECT {", ".join(columns.values())}
            FROM generate_series(1, {users}) AS other, LATERAL (SELECT * FROM scope WHERE other > 0 OFFSET 0) AS one
        """).rowcount
