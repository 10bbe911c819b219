import pytest

from tests.cast import signed_in
from tests.loopback import serving
from tests.text.planting import plant
from tests.text.walking import pages, starts

# The walk must reach these, and find the markup there as words.
SHOW_IT = """
    agent agents archive audit card conversation correct_memory decided erase_conversation erase_memory import
    import_omissions imports inbox map memories memory merge_memories notifications overview recall restore_run
    token tokens webhook
"""


@pytest.mark.migrations
@pytest.mark.django_db(transaction=True)
def test_markup_in_any_field_is_text_on_every_page():
    with serving(lambda _request: (200, b"ok")) as endpoint:
        owner = plant(endpoint.url)
        walked = list(pages(signed_in(owner), *starts()))

    assert {(page.view, fault) for page in walked for fault in page.faults} == set()
    assert set(SHOW_IT.split()) - {page.view for page in walked if page.shows_markup} == set()
