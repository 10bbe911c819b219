#!/usr/bin/env python3
"""Runs memoryhub from this checkout. Needs only Python 3.11 to 3.14.

    python3 deploy/local.py serve [--demo]   start the whole product
    python3 deploy/local.py test [ARGS]      run the tests; ARGS go to pytest
    python3 deploy/local.py COMMAND          run any other memoryhub command

The first run makes .venv and installs the versions pinned in deploy/constraints.txt.
"""

# So that an old Python gets as far as the message about its version.
from __future__ import annotations

import hashlib
import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "deploy" / "constraints.txt"
INSTALLED = VENV / "memoryhub-installed"
# The needs below are those of this release's wheels. It has no source package to fall back on.
ONNXRUNTIME = "1.32.0"
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_MACOS = (14,)
OLDEST_GLIBC = (2, 28)


def unmet_need() -> str | None:
    """What pip would find out only later, and put less plainly."""
    need = unmet_system_need()
    if need:
        return f"memoryhub needs {need}, as onnxruntime does. Here, run it in Docker: see docs/running.md."
    python = sys.version_info[:2]
    if not OLDEST_PYTHON <= python <= NEWEST_PYTHON:
        return (
            f"memoryhub needs Python {dotted(OLDEST_PYTHON)} to {dotted(NEWEST_PYTHON)}, and this is {dotted(python)}. "
            f"Install one of those and start with it, as in: python{dotted(NEWEST_PYTHON)} deploy/local.py serve"
        )
    return None


def unmet_system_need() -> str | None:
    system, machine = platform.system(), platform.machine()
    if system == "Darwin" and (machine != "arm64" or numbers(platform.mac_ver()[0]) < OLDEST_MACOS):
        return f"Apple silicon, a Python built for it, and macOS {dotted(OLDEST_MACOS)} or newer"
    if system == "Linux":
        library, version = platform.libc_ver()
        if machine not in ("x86_64", "aarch64") or library != "glibc" or numbers(version) < OLDEST_GLIBC:
            return f"64-bit x86 or Arm, and a Linux with glibc {dotted(OLDEST_GLIBC)} or newer"
    return None


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdecimal())


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def set_up() -> None:
    """Installs again only when the dependencies or their pins have changed, or the checkout has moved."""
    inputs = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + os.fsencode(ROOT)
    wanted = hashlib.sha256(inputs).hexdigest()
    if PYTHON.exists() and INSTALLED.exists() and INSTALLED.read_text() == wanted:
        return
    if not (PYTHON.exists() and (VENV / "pyvenv.cfg").exists() and PYTHON.with_name(f"pip{PYTHON.suffix}").exists()):
        need = unmet_need()
        if need:
            sys.exit(need)
        step([sys.executable, "-m", "venv", VENV], "Could not make .venv. On Debian or Ubuntu, install python3-venv.")
    print(f"Installing memoryhub's dependencies into {VENV}. This takes a minute, once.", file=sys.stderr)
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    step([*install, "--constraint", CONSTRAINTS, "--editable", ".[test]"], "Could not install the dependencies.")
    INSTALLED.write_text(wanted)


def step(command: list[str | Path], complaint: str) -> None:
    # Standard output is kept for the command's own answer, such as a token.
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode:
        sys.exit(complaint)


def main(arguments: list[str]) -> None:
    if arguments in ([], ["-h"], ["--help"]):
        print(__doc__)
        return
    set_up()
    if arguments[0] == "test":
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:]]
    else:
        command = [str(PYTHON), str(ROOT / "manage.py"), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
