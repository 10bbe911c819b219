import pytest

from tests.browser.reader import USUAL_ADDRESS, Reader
from tests.hub import ROOT

pytestmark = [pytest.mark.browser, pytest.mark.walkthroughs]


@pytest.fixture
def reader(hub, chromium):
    with Reader(hub, chromium) as reader:
        yield reader
    assert "Traceback" not in hub.output()


@pytest.mark.parametrize("name", ["coding-team", "from-mem0", "persona"])
def test_a_walkthrough_goes_as_it_says(reader, name):
    reader.follow((ROOT / f"docs/{name}.md").read_text("utf-8"))


def test_the_readmes_example_goes_as_it_says(reader):
    _, first_section, *_ = (ROOT / "README.md").read_text("utf-8").split("\n## ")
    assert "```text" in first_section
    reader.follow(first_section)


@pytest.mark.parametrize(
    "blocks",
    [
        "```sh\necho one two\n```\n```text\none\n```",
        "```sh\nfalse\ntrue\n```",
        "```python\nprint(1)\n```\n```text\n2…\n```",
        "```python\n1 / 0\n```",
    ],
)
def test_a_page_that_is_wrong_fails(hub, blocks):
    hub.url = USUAL_ADDRESS
    with Reader(hub, chromium=None) as reader:
        reader.follow("```sh\nsource .venv/bin/activate\n```")
        with pytest.raises(AssertionError, match="printed"):
            reader.follow(blocks)
