#!/usr/bin/env python3
"""Runs memoryhub from this checkout. Needs only Python 3.11 or newer.

    python3 deploy/local.py serve [--demo]   start the whole product
    python3 deploy/local.py test [ARGS]      run the tests; ARGS go to pytest
    python3 deploy/local.py COMMAND          run any other memoryhub command

The first run makes .venv and installs the versions pinned in deploy/constraints.txt.
"""

# So that an old Python gets as far as the message about its version.
from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "deploy" / "constraints.txt"
INSTALLED = VENV / "memoryhub-installed"
OLDEST_PYTHON = (3, 11)


def set_up() -> None:
    """Installs again only when the dependencies or their pins have changed, or the checkout has moved."""
    inputs = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + os.fsencode(ROOT)
    wanted = hashlib.sha256(inputs).hexdigest()
    if PYTHON.exists() and INSTALLED.exists() and INSTALLED.read_text() == wanted:
        return
    print(f"Installing memoryhub's dependencies into {VENV}. This takes a minute, once.", file=sys.stderr)
    if not (PYTHON.exists() and (VENV / "pyvenv.cfg").exists() and PYTHON.with_name(f"pip{PYTHON.suffix}").exists()):
        step([sys.executable, "-m", "venv", VENV], "Could not make .venv. On Debian or Ubuntu, install python3-venv.")
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    step([*install, "--constraint", CONSTRAINTS, "--editable", ".[test]"], "Could not install the dependencies.")
    INSTALLED.write_text(wanted)


def step(command: list[str | Path], complaint: str) -> None:
    # Standard output is kept for the command's own answer, such as a token.
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode:
        sys.exit(complaint)


def main(arguments: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"memoryhub needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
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
