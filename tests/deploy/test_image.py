import tomllib

from tests.hub import ROOT


def test_the_build_is_given_what_the_package_is_made_of_and_nothing_else():
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project, wheel = pyproject["project"], pyproject["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {project["readme"], *project["license-files"], *wheel["packages"], *wheel["force-include"]}

    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == {*needed, "pyproject.toml", "deploy/constraints.txt"}
