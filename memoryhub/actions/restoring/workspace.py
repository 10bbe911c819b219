"""Replaces one workspace's rows, and leaves the others' alone."""

from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.translation import gettext as _

from memoryhub.actions.backups.databases import as_default
from memoryhub.actions.backups.rows import load_tables
from memoryhub.actions.backups.tables import Loading, Table, latest_schema
from memoryhub.actions.restoring.ownership import delete_rows_of, owned_tables, read_lines_of, rows_of
from memoryhub.errors import Outdated


class _Shared(Table):
    """A table that loading must not empty first, since it holds other workspaces' rows."""

    @property
    def loading(self) -> Loading:
        usual = super().loading
        return Loading.UNION if usual is Loading.REPLACE else usual


def load_workspace(live: BaseDatabaseWrapper, scratch: BaseDatabaseWrapper, slug: str) -> None:
    """Call it in a transaction."""
    tables = owned_tables(latest_schema().tables)
    replaced = [table for table in tables if table.loading is Loading.REPLACE]
    for table in replaced:
        delete_rows_of(live, table, slug)
    load_tables(live, [_Shared(table.model) for table in tables], lambda table: read_lines_of(scratch, table, slug))
    for table in replaced:
        with as_default(scratch):
            expected = rows_of(table, slug).count()
        # Loading skips a row whose id is taken.
        if rows_of(table, slug).count() != expected:
            message = _("Some of this workspace's %(table)s have ids that another workspace holds. Restore everything.")
            raise Outdated(message % {"table": table.label})
