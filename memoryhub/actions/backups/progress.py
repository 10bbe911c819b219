"""Tells the page how far the work is. The database cannot: it may be locked, or be the scratch one."""

from collections.abc import Generator
from contextlib import closing, suppress

from memoryhub.queries.backup_progress import Progress, Stage, progress_path

LINES_PER_REPORT = 5_000


def report(stage: Stage, share: float | None = None) -> None:
    draft = progress_path().with_suffix(".new")
    with suppress(OSError):
        draft.write_text(Progress(stage=stage, share=share).model_dump_json())
        draft.replace(progress_path())


def clear_progress() -> None:
    with suppress(OSError):
        progress_path().unlink()


class Meter:
    """One stage, measured in rows."""

    def __init__(self, stage: Stage, rows: int) -> None:
        self._stage, self._rows, self._done = stage, max(rows, 1), 0
        report(stage, 0)

    def advance(self, rows: int) -> None:
        self._done += rows
        report(self._stage, min(self._done / self._rows, 1))

    def counting(self, lines: Generator[bytes, None, None]) -> Generator[bytes, None, None]:
        count = 0
        with closing(lines):
            for count, line in enumerate(lines, start=1):
                yield line
                if count % LINES_PER_REPORT == 0:
                    self.advance(LINES_PER_REPORT)
        self.advance(count % LINES_PER_REPORT)
