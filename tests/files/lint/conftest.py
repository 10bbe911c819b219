import json
from types import SimpleNamespace

import numpy as np
import pytest

from memoryhub.__main__ import main
from memoryhub.inference.files import EMBEDDER, FILES, JUDGE
from tests.fake_models import FakeEmbedder, FakeJudge


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder, on a machine with no models."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("MEMORYHUB_MODEL_DIR", str(tmp_path / "models"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder


@pytest.fixture
def write(project):
    def write(name, *lines):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    return write


@pytest.fixture
def lint(project, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["memoryhub", "lint", *arguments])
        code = 0
        try:
            main()
        except SystemExit as end:
            code = end.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def found(lint):
    """Each finding's kind and places."""

    def run(*arguments):
        done = lint("--json", *arguments)
        findings = json.loads(done.out)["findings"]
        assert done.code == int(bool(findings))
        return [(one["kind"], *one["places"]) for one in findings]

    return run


@pytest.fixture
def fakes(project, tmp_path, monkeypatch):
    """Stand-ins for the three networks, with files of their own. The reader sides with the tagger."""
    for name in (EMBEDDER, JUDGE):
        (tmp_path / "models" / name).mkdir(parents=True)
        for file in FILES:
            (tmp_path / "models" / name / file).touch()
    fakes = SimpleNamespace(embedder=FakeEmbedder(), judge=FakeJudge(), loads=[])

    def read(texts):
        return np.tile([-2.0, -1.5], (len(texts), 1))

    def loader(name, model):
        return lambda folder: fakes.loads.append(name) or model

    models = {"Embedder": fakes.embedder, "Judge": fakes.judge, "Reader": read}
    for name, model in models.items():
        monkeypatch.setattr(f"memoryhub.inference.local.{name}", loader(name, model))
    monkeypatch.setattr("memoryhub.files.lint.comparing.shipped_calibration", lambda **_: FakeJudge.calibration)
    return fakes
