"""How the database's schema stands to this version's migrations."""

from enum import Enum, auto

from django.db import connection
from django.db.migrations.executor import MigrationExecutor


class Schema(Enum):
    CURRENT = auto()
    OLDER = auto()
    NEWER = auto()


def schema_state() -> Schema:
    executor = MigrationExecutor(connection)
    known = executor.loader.graph.nodes
    if any(app == "memoryhub" and (app, name) not in known for app, name in executor.loader.applied_migrations):
        return Schema.NEWER
    return Schema.OLDER if executor.migration_plan(executor.loader.graph.leaf_nodes()) else Schema.CURRENT
