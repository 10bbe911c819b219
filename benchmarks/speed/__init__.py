"""Recall, load, writes, workers, pages and backups, against their targets and beside two peers.

`--database` and `--only` choose a part, and `--scale 0.02` is a smoke run. The first run installs the peers and embeds
the texts, into the user's cache folder. For the published figures, the clients and the database shared two otherwise
idle cores, and PostgreSQL had `fsync` on and 1 GB of `shared_buffers`.

What would lift the limits of scale: postings in the database, or search processes that each own some scopes; a write
lock for each scope; and incremental backups.
"""
