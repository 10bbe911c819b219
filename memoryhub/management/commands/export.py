from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from memoryhub.accounts.workspaces import workspace_like
from memoryhub.core.access import operator_of
from memoryhub.errors import Invalid, NotFound
from memoryhub.files.exporting import DEFAULT_BYTES, DEFAULT_LINES, WARNING, ExportFormat, ExportRequest
from memoryhub.files.exporting.export import export_to_paths
from memoryhub.files.exporting.writers import MEMORY_FILE, SOUL_FILE
from memoryhub.management.base import HubCommand
from memoryhub.schemas import parse
from memoryhub.vocabulary import Kind, Status, Tier

FORMAT_BY_SUFFIX = {".csv": ExportFormat.CSV, ".md": ExportFormat.MARKDOWN}
TIER_BY_NAME = {SOUL_FILE: Tier.IDENTITY, MEMORY_FILE: Tier.FACT}


class Command(HubCommand):
    help = "Write a workspace's memories, or some of them, to a file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--workspace", required=True)
        parser.add_argument("--output", required=True, metavar="PATH", help="a file; for markdown, also a folder")
        parser.add_argument("--format", choices=_values(*ExportFormat), help="by default from PATH's suffix, or jsonl")
        parser.add_argument("--json", action="store_true", help="print the files and their counts")
        only = parser.add_argument_group("filters")
        for label in ("agent", "user", "run", "conversation"):
            only.add_argument(f"--{label}", dest=f"{label}_id")
        only.add_argument("--status", choices=_values(*Status))
        only.add_argument("--kind", choices=_values(*Kind))
        only.add_argument("--tier", choices=_values(Tier.IDENTITY, Tier.FACT))
        only.add_argument("--arc")
        only.add_argument("--address-prefix")
        only.add_argument("--search", dest="q", metavar="WORDS", help="words that must all occur")
        budget = parser.add_argument_group("budget")
        budget.add_argument("--max-lines", type=int, metavar="N", help=f"per markdown file (default: {DEFAULT_LINES})")
        budget.add_argument("--max-bytes", type=int, metavar="N", help=f"per markdown file (default: {DEFAULT_BYTES})")

    def handle(self, *args: Any, workspace: str, output: str, **options: Any) -> None:
        found = workspace_like(workspace)
        if found is None:
            raise NotFound(f"There is no workspace {workspace!r}.")
        actor = operator_of(found)
        exported = export_to_paths(_files(output, _request(output, options)), actor=actor)
        self.report(WARNING)
        if options["json"]:
            self.print_json({"files": [{"path": str(path), **vars(counts)} for path, counts in exported.items()]})
            return
        main = "labels" if options["format"] == ExportFormat.LABELS else "memories"
        for path, counts in exported.items():
            shown = [f"{name}: {count}" for name, count in vars(counts).items() if count or name == main]
            self.stdout.write(f"Wrote {path} ({', '.join(shown)})")


def _values(*members: str) -> list[str]:
    return [str(member) for member in members]


def _request(output: str, options: dict[str, Any]) -> ExportRequest:
    given = {name: options[name] for name in ExportRequest.model_fields if options.get(name) is not None}
    # An unset variable in a script must not widen an export to everyone.
    if "" in given.values():
        raise Invalid("A filter must not be empty.")
    request = parse(ExportRequest, {"format": FORMAT_BY_SUFFIX.get(Path(output).suffix.lower()), **given})
    if request.format != ExportFormat.MARKDOWN and given.keys() & {"max_lines", "max_bytes"}:
        raise Invalid("--max-lines and --max-bytes go with --format markdown.")
    return request


def _files(output: str, request: ExportRequest) -> dict[Path, ExportRequest]:
    path = Path(output).expanduser().resolve()
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise Invalid(f"{output} is not a regular file.")
    if output == "-":
        raise Invalid("An export goes to a file, not to the standard output. Name one.")
    if path.suffix.lower() in (".xlsx", ".xls"):
        raise Invalid("An export is not a workbook. Name the file .csv, which Excel opens.")
    is_folder = path.is_dir() or output.endswith(("/", "\\"))
    if request.format != ExportFormat.MARKDOWN:
        if is_folder:
            raise Invalid(f"{output} is a folder. Name a file in it, or use --format markdown.")
        return {path: request}
    if not is_folder:
        return {
            path: request.model_copy(update={"tier": request.tier or Tier.IDENTITY})
            if path.name == SOUL_FILE
            else request
        }
    path.mkdir(exist_ok=True)
    tiers = {name: tier for name, tier in TIER_BY_NAME.items() if request.tier in (None, tier)}
    return {path / name: request.model_copy(update={"tier": tier}) for name, tier in tiers.items()}
