import re

from deploy import reference
from memoryhub.environment import Variables
from tests.hub import ROOT


def test_the_page_is_what_the_code_generates():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "Run: .venv/bin/python deploy/reference.py"


def test_it_names_just_the_variables_that_are_read():
    declared = {group.variable(name) for group in Variables.__subclasses__() for name in group.model_fields}
    source = "".join(path.read_text("utf-8") for path in (ROOT / "memoryhub").rglob("*.py"))
    read_directly = set(re.findall(r'"(MEMORYHUB_\w*[A-Z])"', source))

    assert set(re.findall(r"MEMORYHUB_\w+", reference.page())) == declared | read_directly
