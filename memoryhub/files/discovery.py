"""Finds the files in a folder that agents read as their memory."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memoryhub.errors import Invalid
from memoryhub.vocabulary import gettext as _

# Case counts: `docs/agents.md` is a page about agents.
USUAL_FILE = re.compile(
    r"""(?:^|/)(?:
          (?:CLAUDE|CLAUDE\.local|AGENTS|AGENTS\.override|GEMINI|MEMORY|SOUL|IDENTITY|USER)\.md
        | \.(?:cursor|windsurf|cline)rules
        | (?:\.(?:claude|cursor|windsurf)/rules|\.clinerules)/.+\.mdc?
        | \.github/(?:copilot-instructions|instructions/.+\.instructions)\.md
    )\Z""",
    re.VERBOSE | re.DOTALL,
)
MEMORY_FOLDERS = frozenset({"memory", "memories", "memory-bank", "agent-memory"})
NOTE_SUFFIXES = frozenset({".md", ".mdc", ".markdown", ".txt"})
FOR_PEOPLE = re.compile(
    r"(?:readme|changelog|contributing|code.of.conduct|licen[cs]e|copying)(?:[._-].*)?|(?:changes|security|notice)\.\w+",
    re.IGNORECASE,
)
MANUALS = frozenset({"doc", "docs", "documentation"})
MANIFESTS = frozenset({
    "pyproject.toml", "setup.py", "requirements.txt", "package.json", "Cargo.toml", "go.mod", "pom.xml", "build.gradle",
    "build.gradle.kts", "Gemfile", "composer.json", "CMakeLists.txt", "Makefile", "mix.exs", "Package.swift",
})  # fmt: skip
# Other hidden folders hold caches and settings.
AGENTS_FOLDERS = frozenset({
    ".claude", ".clinerules", ".codex", ".cursor", ".gemini", ".github", ".hermes", ".openclaw", ".windsurf",
})  # fmt: skip
# Other people's code, and copies of the project's own.
NOT_OURS = frozenset({
    "node_modules", "bower_components", "site-packages", "vendor", "third_party", "worktrees", "__pycache__",
})  # fmt: skip
BUILT = frozenset({"build", "dist", "out", "target"})


def memory_files(folder: Path, *, with_notes: bool = False) -> list[Path]:
    """In order, each beginning with `folder`. If there are none of the usual ones, its plain notes are taken.

    No link is followed out of the folder, and a file that has two names comes once, under its real one.
    """
    try:
        os.scandir(folder).close()
    except OSError as error:
        message = _("%(path)s cannot be read as a folder: %(cause)s.")
        raise Invalid(message % {"path": folder, "cause": error.strerror}) from error
    found = dict(_files_under(folder))
    usual = [path for path, is_usual in found.items() if is_usual]
    return (not with_notes and _distinct(usual, inside=folder)) or _distinct(list(found), inside=folder)


def has_only_notes(folder: Path) -> bool:
    found = dict(_files_under(folder))
    return bool(found) and not any(found.values())


def _files_under(root: Path) -> Iterator[tuple[Path, bool]]:
    """The usual files and the plain notes, each with whether it is a usual one."""
    absolute = root.resolve()
    vaults: set[Path] = set()
    projects: set[Path] = set()
    for top, folders, names in os.walk(root):
        here = Path(top)
        within = here.relative_to(root)
        if "pyvenv.cfg" in names and within.parts:
            folders.clear()
            continue
        is_manual = not MANUALS.isdisjoint(map(str.lower, within.parts))
        if ".obsidian" in folders or here.parent in vaults:
            vaults.add(here)
        is_project = not MANIFESTS.isdisjoint(names)
        if is_project or here.parent in projects or here.name == ".github":
            projects.add(here)
        folders[:] = [name for name in folders if _is_entered(name) and not (is_project and name in BUILT)]
        is_memory = "MEMORY.md" in names or not MEMORY_FOLDERS.isdisjoint((absolute.name, *within.parts))
        holds_usual = here in vaults or (is_memory and not is_manual and not is_project)
        for name in names:
            if USUAL_FILE.search((absolute / within / name).as_posix()):
                yield here / name, True
            elif _is_note(name) and (holds_usual or not (is_manual or here in projects)):
                yield here / name, holds_usual and name.endswith(".md")


def _is_entered(name: str) -> bool:
    return name in AGENTS_FOLDERS or not (name.startswith(".") or name in NOT_OURS)


def _is_note(name: str) -> bool:
    return Path(name).suffix.lower() in NOTE_SUFFIXES and not name.startswith(".") and not FOR_PEOPLE.fullmatch(name)


def _distinct(paths: list[Path], *, inside: Path) -> list[Path]:
    root = inside.resolve()
    by_target: dict[Path, Path] = {}
    for path in sorted(filter(os.path.isfile, paths), key=lambda path: (path.is_symlink(), path)):
        if (target := path.resolve()).is_relative_to(root):
            by_target.setdefault(target, path)
    return sorted(by_target.values())
