import pytest

from memoryhub.detect.attributes import Attribute
from memoryhub.detect.outlines import read_outline


@pytest.mark.parametrize(
    ("text", "subject", "attribute"),
    [
        ("Ann lives in Porto", "Ann", Attribute.HOME),
        ("Ann's parrot is called Kiwi", "Ann's parrot", Attribute.NAME),
        ("Ann Lee was born in Turin", "Ann Lee", Attribute.ORIGIN),
        ("Ann painted the fence", "Ann", None),
        ("Backups are kept for a week", "Backups", None),
        ("The meeting on Monday is short", "meeting on Monday", None),
        ("I am a nurse", "", Attribute.OCCUPATION),
        ("Never deploy on Friday", "", None),
        ("我的室友今年三十歲", "室友", Attribute.AGE),
        ("我室友在青禾書店上班", "室友", Attribute.EMPLOYER),
        ("我室友在台中上班", "室友", Attribute.WORKPLACE),
        ("我室友是个硕士", "室友", Attribute.EDUCATION),
        ("读书会的地点是新竹", "读书会", Attribute.VENUE),
        ("读书会为期三天", "读书会", Attribute.DURATION),
        ("张三住在北京", "张三", Attribute.HOME),
    ],
)
def test_subject_and_attribute(text, subject, attribute):
    outline = read_outline(text)

    assert (outline.claim.quote(outline.subject), outline.attribute) == (subject, attribute)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann has no car", True),
        ("Ann dislikes opera", True),
        ("小安從來不喝酒", True),
        ("Ann has a dog and can't imagine life without it", False),
        ("The review is on Friday, not Monday", False),
    ],
)
def test_only_the_first_clause_makes_a_denial(text, expected):
    assert read_outline(text).is_denial is expected
