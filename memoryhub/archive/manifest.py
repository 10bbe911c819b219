from pydantic import AwareDatetime, BaseModel, NonNegativeInt


class Section(BaseModel, frozen=True):
    """One table: what it held in the snapshot, and where its rows are in the file."""

    table: str
    label: str
    columns: tuple[str, ...]
    rows: NonNegativeInt
    digest: str
    offset: NonNegativeInt
    length: NonNegativeInt


class Manifest(BaseModel, frozen=True):
    written_by: str
    snapshot_at: AwareDatetime
    # The last applied migration of each app, as (app, name).
    migrations: tuple[tuple[str, str], ...]
    sections: tuple[Section, ...]

    @property
    def counts(self) -> dict[str, int]:
        return {section.label: section.rows for section in self.sections}
