"""No error that a page or the API can give is in English only."""

import ast
import re

import pytest
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import translation
from pydantic_core import PydanticKnownError
from pydantic_core._pydantic_core import list_all_errors

from memoryhub.core.stored_errors import translated
from memoryhub.errors import Invalid
from memoryhub.models import Backup
from memoryhub.schemas import MemoryDraft, describe_errors, parse
from tests.cast import signed_in
from tests.hub import ROOT

SOURCE = ROOT / "memoryhub"
# Read only in a terminal, in a log or by an agent.
ENGLISH_ONLY = re.compile(
    r"(client|connect|management|mcp|mem0|migrations|files/lint)/|files/sync/\w+\.py"
    r"|(environment|settings|serving|backups/moving|core/broker)\.py"
)
MARKERS = {"_", "gettext", "gettext_lazy", "gettext_noop", "ngettext", "ngettext_lazy", "pgettext", "pgettext_lazy"}
# Besides the refusals, these take words that are shown.
SHOWN = {"ValidationError", "add_error", "messages", "Problem", "problem_page", "explained", "_explained", "Remark"}
WORDS = re.compile(r"[A-Za-z]{2,} +[A-Za-z]{2,}")


def refusals_in(trees):
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    names = {"Refusal"}
    while more := {one.name for one in classes if names & set(map(ast.unparse, one.bases))} - names:
        names |= more
    return names


def literals_in(node, assigned):
    """Those that no marker holds. A name stands for whatever is assigned to it."""
    match node:
        case ast.Call(func=ast.Name(id=name)) if name in MARKERS:
            pass
        case ast.Constant(value=str(text)) if WORDS.search(text):
            yield text
        case ast.Name(id=name):
            for value in assigned.get(name, []):
                yield from literals_in(value, {})
        case _:
            for child in ast.iter_child_nodes(node):
                yield from literals_in(child, assigned)


def unmarked_in(tree, refusals):
    assigned, calls, shown = {}, [], SHOWN | refusals
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]):
                assigned.setdefault(name, []).append(node.value)
            case ast.Call():
                calls.append(node)
            case ast.ImportFrom(module="pydantic"):
                shown.add("ValueError")
            case ast.ClassDef() if node.name in refusals:
                shown.add("__init__")
    for call in calls:
        # As `Invalid(…)`, `form.add_error(…)` or `messages.error(…)`.
        parts = (call.func, getattr(call.func, "value", None))
        if any(getattr(part, "id", getattr(part, "attr", "")) in shown for part in parts):
            yield from literals_in(call, assigned)


def test_every_refusal_is_marked_for_translation():
    paths = {path.relative_to(SOURCE).as_posix(): path for path in SOURCE.rglob("*.py")}
    trees = {name: ast.parse(path.read_bytes()) for name, path in paths.items() if not ENGLISH_ONLY.match(name)}
    refusals = refusals_in(trees.values())
    assert {"Invalid", "BadBackup"} < refusals
    assert [(name, text) for name, tree in trees.items() for text in unmarked_in(tree, refusals)] == []


@pytest.mark.parametrize(
    ("source", "unmarked"),
    [
        ('raise Invalid("Too long.")', ["Too long."]),
        ('raise Invalid(f"Cannot read {path}.")', ["Cannot read "]),
        ('message = "Too long."; raise Invalid(message)', ["Too long."]),
        ('form.add_error("text", "Too long.")', ["Too long."]),
        ('from pydantic import Field; raise ValueError("Too long")', ["Too long"]),
        ('raise Invalid(_("Cannot read %(path)s.") % {"path": path})', []),
    ],
)
def test_an_unmarked_refusal_is_noticed(source, unmarked):
    assert list(unmarked_in(ast.parse(source), {"Invalid"})) == unmarked


@pytest.mark.parametrize(
    ("language", "detail"),
    [
        ("en", "tags: Input should be a valid list; text: Must not be empty; colour: Unknown field."),
        ("zh-hans", "tags: 必须是列表; text: 不能为空; colour: 未知字段。"),
        ("zh-hant", "tags: 必須是清單; text: 不能為空; colour: 未知欄位。"),
    ],
)
def test_a_drafts_faults_keep_their_field_names(language, detail):
    with translation.override(language), pytest.raises(Invalid) as refusal:
        parse(MemoryDraft, {"text": " ", "tags": 3, "colour": "red"})
    assert str(refusal.value) == detail


def test_each_of_pydantics_errors_has_chinese_words():
    known = [PydanticKnownError(one["type"], one["example_context"]) for one in list_all_errors()]
    errors = [{"loc": [], "type": one.type, "msg": one.message(), "ctx": one.context or {}} for one in known]
    with translation.override("zh-hans"):
        english = [error["type"] for error in errors if describe_errors([error])[0].isascii()]
    assert english == ["value_error"]  # Its words are our own.


def test_the_api_refuses_in_the_language_that_is_asked_for(client):
    response = client.get("/api/v1/memories", headers={"Accept-Language": "zh-TW"})
    assert response.json()["detail"] == "請在標頭「Authorization: Bearer TOKEN」中傳送權杖。"


def test_a_short_password_is_refused_in_simplified_chinese():
    with translation.override("zh-hans"), pytest.raises(ValidationError, match="至少需要 10 个字符"):
        validate_password("plum-7x")


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("", ""),
        ("Out of memory", "Out of memory"),
        ("The backup is truncated.", "備份不完整。"),
        ("Cannot read /a/100%(b)s: Permission denied.", "無法讀取 /a/100%(b)s：Permission denied。"),
        ("Cannot read the ledger of erasures /a: I/O error.", "無法讀取抹除紀錄簿 /a：I/O error。"),
        ("Cannot copy the ledger of erasures: I/O error.", "無法複製抹除紀錄簿：I/O error。"),
        ("Cannot load the model in /a: b.bin is cut short", "無法載入 /a 中的模型：b.bin 不完整"),
        ("There is no file at /a.\nThere is no file at /b.", "找不到檔案 /a。\n找不到檔案 /b。"),
    ],
)
def test_a_stored_error_is_found_again_in_the_catalogue(stored, shown):
    with translation.override("zh-hant"):
        assert translated(stored) == shown
    for language in ("en", None):
        with translation.override(language):
            assert translated(stored) == stored


def test_a_stored_error_that_nests_without_end_is_translated_only_at_its_start():
    with translation.override("zh-hant"):
        shown = translated("Cannot read a: " * 600 + "." * 601)

    assert shown.startswith("無法讀取 a：")
    assert "Cannot read a: " * 590 in shown


def test_a_failed_backup_reads_in_the_viewers_language(owner):
    error = "Cannot write a backup to /mnt/<b>: No space left on device."
    Backup.objects.create(state=Backup.State.FAILED, error=error)
    page = signed_in(owner).get(reverse("backups"), headers={"Accept-Language": "zh-CN"}).text
    assert "/mnt/&lt;b&gt;：No space left on device。" in page
    assert "a backup to" not in page
