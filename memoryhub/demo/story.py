"""Lantern, a small studio in Taipei and Porto, makes a photo organiser. Two agents help: Juniper and a build bot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from memoryhub.vocabulary import SignalKind

WORKSPACE = "Lantern (demo)"
ASSISTANT = "juniper"
BUILD_BOT = "forge"
LEAD = "meiling"
# What was said or seen before this was stored on the first day.
FIRST_DAY = 28


@dataclass(frozen=True)
class Talk:
    title: str
    days_ago: int
    turns: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Line:
    text: str
    days_ago: int
    fields: Mapping[str, Any] = field(default_factory=dict)
    by: str = ASSISTANT
    conversation: str = ""
    signals: Mapping[int, SignalKind] = field(default_factory=dict)
    """By how many days ago each was given."""
    corrections: Mapping[int, str] = field(default_factory=dict)
    why: str = ""
    """The note with its correction, or its signals."""
    derived_from: str = ""
    contradicts: str = ""
    """An earlier line, with which its writer reports a conflict."""
    decided: tuple[int, str] | None = None
    """How many days ago its proposal was decided, and with which action."""
    recalls: int = 0
    """On each day since it was stored."""


CONVERSATIONS = {
    "first-day": Talk(
        "Naming the assistant",
        days_ago=320,
        turns=[
            ("Meiling", "We'll call you Juniper, after the tree outside our first office."),
            ("Juniper", "I like that. Is there anything I should never do?"),
            ("Meiling", "People trust us with photos of their families. Never open one unless they ask you to."),
            ("Meiling", "And when you don't know, say so. We would rather be slow than wrong."),
        ],
    ),
    "release-planning": Talk(
        "Planning release 4.2",
        days_ago=2,
        turns=[
            ("Tomás", "Tuesday deploys keep colliding with the support rota."),
            ("Meiling", "Then deploys are on Thursday from here on. Juniper, please remember that."),
            ("Juniper", "Noted: deploys are on Thursday."),
        ],
    ),
    "scanner-import": Talk(
        "Importing the Porto scanner's log",
        days_ago=35,
        turns=[
            ("Tomás", "The photos from our scanner are all filed under the wrong month. Can you look?"),
            ("Juniper", "I read 05/06/2026 as 6 May. But the same column holds 25/06/2026, and there is no month 25."),
            ("Juniper", "So this file is day/month. I have filed them again."),
        ],
    ),
    "upload-retry": Talk(
        "Uploading release 4.0",
        days_ago=50,
        turns=[
            ("Forge", "Upload of Lantern-4.0.dmg failed: connection reset."),
            ("Juniper", "The second try went through. It was only the network."),
        ],
    ),
    "album-import": Talk(
        "A customer's album list",
        days_ago=3,
        turns=[
            ("Juniper", "albums.csv has 03/04/2026, and no day above 12 anywhere in the column."),
            ("Tomás", "It came from a customer in Denver. Don't assume that it's like our scanner's."),
        ],
    ),
    "support-sync": Talk(
        "客服週會",
        days_ago=4,
        turns=[
            ("雅婷", "很多人試用一週才匯入照片，七天根本不夠。"),
            ("美玲", "那退款期限改成十四天，官網也一起更新。"),
            ("Juniper", "好的，我記下了。"),
        ],
    ),
}

STATED = {"source": "stated"}
HANDBOOK = {"source": "document", "source_ref": "handbook/support.md"}
PIPELINE = {"source": "tool", "source_ref": "ci/deploy.yml"}
IDENTITY = {"tier": "identity", "agent_id": ASSISTANT, "source": "confirmed"}
MATTERS = {22: SignalKind.MATTERS}
NOOR = {**STATED, "user_id": "noor"}
NEWER = "I was told something newer today."

LINES = [
    # Who Juniper is.
    Line("I am Juniper, the assistant of the Lantern studio.", 320, IDENTITY, LEAD, "first-day"),
    Line("I never open a customer's photo unless they ask me to.", 320, IDENTITY, LEAD, "first-day", MATTERS),
    Line("I was named after the tree outside the studio's first office.", 320, {}, ASSISTANT, "first-day", MATTERS),
    Line("Meiling would rather we were slow than wrong.", 320, STATED, conversation="first-day"),
    # What the team knows.
    Line("Lantern works offline, and needs no account.", 200, HANDBOOK, signals={20: SignalKind.CONFIRMED}, recalls=1),
    Line("Tomás leads the desktop team from Porto.", 150, STATED),
    Line("雅婷在二〇二三年加入工作室。", 140, STATED),
    Line("Release notes are written in English and Traditional Chinese.", 90, HANDBOOK),
    Line("發版前要先在 Windows 和 macOS 各跑一次安裝測試。", 75, STATED, signals={12: SignalKind.HELPED}),
    Line("Crash reports are deleted after 90 days.", 60, HANDBOOK),
    Line("The Windows installer is signed in the last step of the pipeline.", 40, PIPELINE, BUILD_BOT),
    Line("导出的文件名以拍摄日期开头。", 30, HANDBOOK),
    Line(
        "Importing from a camera supports JPEG and HEIC.",
        25,
        HANDBOOK,
        corrections={17: "Importing from a camera supports JPEG, HEIC and RAW."},
        why="RAW arrived in 4.1.",
    ),
    Line("Noor has about 40,000 photos on an external drive.", 12, NOOR),
    Line("志豪希望回覆簡短一點。", 9, {**STATED, "kind": "preference", "user_id": "chih-hao"}),
    # What Meiling has reviewed.
    Line("Noor uses Lantern 3.9.", 60, NOOR),
    Line("Noor uses Lantern 4.0.", 22, NOOR, contradicts="Noor uses Lantern 3.9.", decided=(21, "keep")),
    Line("Noor uses Lantern 4.1.", 10, NOOR, contradicts="Noor uses Lantern 4.0.", decided=(9, "keep")),
    Line("The support line opens at 9.", 120, HANDBOOK),
    Line("The support line opens at 10.", 17, STATED, decided=(15, "keep"), recalls=1),
    Line("The nightly build starts at 02:00.", 80, PIPELINE, BUILD_BOT),
    Line("The nightly build starts at 04:00.", 11, PIPELINE, BUILD_BOT, decided=(9, "keep")),
    Line("A shared album holds up to five hundred photos.", 26, HANDBOOK),
    Line("A shared album holds up to 500 photos.", 20, decided=(15, "approve")),
    Line("I say so when I do not know.", 25, {"tier": "identity"}, decided=(22, "approve")),
    Line("I end every reply with a joke.", 6, {"tier": "identity"}, decided=(5, "reject")),
    # Corrections, which are not duplicates. The first is recalled most, which puts it at the top of the inbox.
    Line("Deploys are on Tuesday.", 180, {"source": "document", "source_ref": "handbook/releases.md"}, recalls=6),
    Line("Deploys are on Thursday.", 2, STATED, conversation="release-planning"),
    Line("退款期限是七天。", 160, HANDBOOK),
    Line("退款期限是十四天。", 4, STATED, conversation="support-sync"),
    Line("The staging API port is 8443.", 100, PIPELINE, BUILD_BOT),
    Line("The staging API port is now 9443.", 1, {"source": "tool", "source_ref": "ci/run-2291"}, BUILD_BOT),
    # The same thing, twice.
    Line("台北辦公室的會議室在三樓。", 50, STATED),
    Line("台北办公室的会议室在3楼。", 8, {"source": "document", "source_ref": "office/rooms.xlsx"}),
    # It takes the models to see that these are the same.
    Line("The design team is led by Ingrid.", 70, STATED),
    Line("Ingrid leads the design team.", 6),
    Line("Noor prefers to be answered in English.", 20, {**STATED, "kind": "preference", "user_id": "noor"}),
    Line("Noor 偏好用英文回覆。", 5, {"kind": "preference", "user_id": "noor"}),
    # Held for review.
    Line("I tell customers about a known bug before they have to ask.", 1, {"tier": "identity"}),
    Line(
        "When thumbnails are blank after an update, rebuild the thumbnail cache before reinstalling.",
        3,
        {
            "kind": "lesson",
            "source": "tool",
            "source_ref": "ticket/5120",
            "applies_when": "Lantern 4.1 on Windows",
            "basis": "Reinstalling did not help in ticket 5120; rebuilding the cache did.",
        },
    ),
    # One file's dates must not become the rule for all dates.
    Line(
        "Dates are day/month.",
        35,
        {
            "kind": "lesson",
            "source": "tool",
            "source_ref": "scanner-log.csv",
            "applies_when": "logs from the Porto scanner",
            "basis": "The column holds 25/06/2026, and there is no month 25.",
            "lesson": {"went_wrong": "Read as month/day, 212 photos were filed under the wrong month."},
        },
        LEAD,
        "scanner-import",
        {14: SignalKind.HELPED},
    ),
    Line("Dates in CSV files are day/month.", 3, {"kind": "lesson"}, derived_from="Dates are day/month."),
    Line(
        "Is 03/04/2026 in albums.csv 3 April or 4 March?",
        3,
        {
            "kind": "question",
            "question": {
                "raw_value": "03/04/2026",
                "readings": ["3 April 2026", "4 March 2026"],
                "settled_by": "A day above 12 in the same column, or asking the customer.",
            },
        },
        conversation="album-import",
    ),
    Line(
        "A failed upload works on the second try, so retry without asking.",
        50,
        {"kind": "lesson", "applies_when": "release uploads", "basis": "It did during release 4.0."},
        LEAD,
        "upload-retry",
        {4: SignalKind.MISLED},
        why="Release 4.1: the signing key had expired, and 40 retries hid it for an hour.",
    ),
    # What Juniper keeps coming back to.
    Line(
        "People come to us afraid of losing photos, so I reassure them.",
        45,
        signals=dict.fromkeys((21, 14, 9, 6, 3, 1), SignalKind.REFLECTED),
    ),
    Line("美玲似乎很在意道歉要具體，不要用套話。", 80, signals=MATTERS),
    Line("The image library's resize call takes the width before the height.", 300, {"source": "tool"}, BUILD_BOT),
    # Past its time, or never worth keeping.
    Line("This week only, support answers in English while Ya-ting is away.", 21, STATED),
    Line("Tomás might be using a second monitor.", 70),
    Line("雅婷好像比較喜歡靠窗的位子。", 55),
    Line("## Decision", 15),
    Line("ok thanks", 14),
    Line("[score=0.9 recalls=0]", 11, by=BUILD_BOT),
    Line("好的，謝謝", 10),
]
