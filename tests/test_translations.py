import ast
import gettext
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import pytest
from django.utils import timezone, translation
from opencc import OpenCC

from memoryhub.models import Import
from memoryhub.web.tags import ago
from tests.cast import signed_in
from tests.hub import ROOT
from tests.web.pages import url

CATALOGUES = ROOT / "memoryhub" / "locale"
each_locale = pytest.mark.parametrize("locale", ["zh_Hans", "zh_Hant"])

PLACEHOLDER = r"%(?:\(\w+\))?[.\d]*[sdf%]"
MARKUP = r"<code[^>]*>.*?</code>|</?[a-z][^>]*>"
# What web.problems strips from the start of an error, and API callers read.
FIELD_NAME = r"^(?:[a-z_.]+|%\((?:field|kind)\)s): (?=[A-Z\u4e00-\u9fff])"


@dataclass(frozen=True)
class Entry:
    msgid: str
    msgstr: str
    msgctxt: str = ""
    msgid_plural: str = ""

    @property
    def source(self):
        """Chinese has one form, which must serve for any count."""
        return self.msgid_plural or self.msgid

    def found_in(self, compiled):
        key = f"{self.msgctxt}\x04{self.msgid}" if self.msgctxt else self.msgid
        return compiled.ngettext(key, self.msgid_plural, 2) if self.msgid_plural else compiled.gettext(key)


def path_of(locale, folder=CATALOGUES):
    return folder / locale / "LC_MESSAGES" / "django.po"


def entries_of(locale, folder=CATALOGUES):
    blocks = path_of(locale, folder).read_text(encoding="utf-8").split("\n\n")
    _header, *entries = (Entry(**fields_of(block)) for block in blocks)
    return entries


def fields_of(block):
    fields = re.findall(r'^(msg\w+)(?:\[0\])? ((?:".*"\n?)+)', block, re.MULTILINE)
    return {name: ast.literal_eval(f"({strings})") for name, strings in fields}


@each_locale
def test_every_entry_is_translated(locale):
    entries = entries_of(locale)
    assert len(entries) > 1000
    assert [entry.msgid for entry in entries if not entry.msgstr] == []


@each_locale
@pytest.mark.parametrize("part", [PLACEHOLDER, MARKUP, FIELD_NAME], ids=["placeholders", "markup", "field names"])
def test_a_translation_keeps_what_is_not_language(locale, part):
    def parts_of(text):
        return Counter(re.findall(part, text))

    assert [entry for entry in entries_of(locale) if parts_of(entry.msgstr) != parts_of(entry.source)] == []


@each_locale
def test_the_compiled_catalogue_is_up_to_date(locale):
    with path_of(locale).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    assert [entry for entry in entries_of(locale) if entry.found_in(compiled) != entry.msgstr] == []


@each_locale
def test_a_memory_is_never_a_computers_memory(locale):
    assert [entry for entry in entries_of(locale) if re.search("内存|內存|记忆体|記憶體", entry.msgstr)] == []


@each_locale
def test_punctuation_is_full_width_and_latin_is_set_off_by_spaces(locale):
    slip = re.compile(r"[\u4e00-\u9fff][A-Za-z\d,.:;?!()]|[A-Za-z\d,;?!][\u4e00-\u9fff]")
    assert [entry for entry in entries_of(locale) if slip.search(re.sub(PLACEHOLDER, "_", entry.msgstr))] == []


def test_the_traditional_catalogue_has_no_simplified_characters():
    characters = {character for entry in entries_of("zh_Hant") for character in entry.msgstr}
    to_traditional = OpenCC("s2tw").convert
    in_both_scripts = set("准台")  # as in 核准 and 平台
    assert {character for character in characters - in_both_scripts if to_traditional(character) != character} == set()


@pytest.mark.parametrize(
    ("language", "reason", "outcome", "buttons"),
    [
        ("zh-CN", "给出的日期或时间不同", "不再被召回", ["保留这条", "两条都保留", "不是冲突"]),
        ("zh-TW", "給出的日期或時間不同", "不再被召回", ["保留這則", "兩則都保留", "不是衝突"]),
    ],
)
def test_a_conflict_card_is_in_the_browsers_language(team, agent, reviewer, language, reason, outcome, buttons):
    agent.remember("Deploys are on Tuesday")
    agent.remember("Deploys are on Thursday")
    team.scan()
    page = signed_in(reviewer).get(url("inbox"), headers={"Accept-Language": language}).text
    assert [words for words in (reason, outcome, *buttons) if words not in page] == []
    assert "Keep this one" not in page


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Nobody confirmed it in time.", "沒有人在期限內確認。"),
        ("Cannot read <b>100%.csv.", "Cannot read &lt;b&gt;100%.csv."),
    ],
)
def test_the_workers_error_is_in_the_readers_language_if_the_catalogue_has_it(reviewer, stored, shown):
    actor = reviewer.actor
    run = Import.objects.create(
        workspace=actor.workspace, state=Import.State.DISCARDED, uploaded=True, error=stored, **actor.stamp()
    )
    assert shown in signed_in(reviewer).get(url("import", run.id), headers={"Accept-Language": "zh-TW"}).text


@pytest.mark.packaging
def test_the_catalogues_have_every_string_of_the_source(tmp_path):
    fresh = shutil.copytree(CATALOGUES, tmp_path / "locale")
    subprocess.run([ROOT / "deploy" / "translate", fresh], check=True)
    for locale in ("zh_Hans", "zh_Hant"):
        assert set(entries_of(locale, fresh)) == set(entries_of(locale)), "Run deploy/translate."


def test_months_ago_do_not_read_as_a_date_in_chinese():
    with translation.override("zh-hant"):
        assert "5\xa0個月前" in ago(timezone.now() - timedelta(days=160))
