"""The parts of the speed benchmark that decide what is asked, and what counts as a miss."""

from uuid import uuid4

import pytest

from benchmarks.speed.answers import Answers, Questions
from benchmarks.speed.plan import Sizes
from benchmarks.speed.report import Report
from benchmarks.speed.soak import Growth, Sample, count_losses
from benchmarks.speed.texts import Fact, facts


def test_texts_are_distinct_varied_and_partly_chinese():
    made = facts(2000)
    english = [fact.text.split() for fact in made if fact.text.isascii()]
    assert len({fact.text for fact in made}) == len({fact.question for fact in made}) == 2000
    assert 1750 < len(english) < 1850
    assert (min(map(len, english)), max(map(len, english))) == (8, 25)
    assert len({word for text in english for word in text}) > 3000
    assert facts(50, 20) == made[20:50]


def test_no_question_is_asked_twice():
    questions = Questions.about_first(300, Sizes())
    assert (len(questions.warm_up), len(questions.timed)) == (30, 200)
    assert len({*questions.warm_up, *questions.timed} & {*facts(300)}) == 230


def test_answers_are_scored_by_what_was_asked_about():
    asked = [Fact("a", "A?"), Fact("b", "B?")]
    ours, exact = Answers(asked, [1, 3], [["x", "a"], ["a", "y"]]), Answers(asked, [1, 1], [["a", "x"], ["b", "y"]])
    assert (ours.median, ours.hit_rate, exact.hit_rate, ours.overlap(exact)) == (2, 0.5, 1, 0.75)


def test_a_report_keeps_only_the_misses():
    report = Report("Recall")
    report.at_most("even", 3, 3)
    report.at_most("slow", 3.1, 3)
    report.at_least("many", 10, 10)
    report.at_least("few", 9.9, 10)
    assert [miss.split(": ")[1] for miss in report.misses] == ["slow", "few"]


@pytest.mark.parametrize(
    ("megabytes_a_step", "versions_a_step", "is_flat"), [(0, 0, True), (3, 0, False), (3, 300, True), (6, 300, False)]
)
def test_memory_is_flat_if_the_stores_growth_explains_it(megabytes_a_step, versions_a_step, is_flat):
    samples = [Sample(1000 + megabytes_a_step * step, versions_a_step * step) for step in range(100)]
    assert Growth.of(samples).is_flat is is_flat


def test_what_is_missing_changed_or_acknowledged_twice_is_lost():
    kept, changed, missing = uuid4(), uuid4(), uuid4()
    rows = [(kept.hex, "applied"), (changed, "rejected")]
    assert count_losses([(str(kept), "applied"), (str(changed), "rejected")], rows) == 0
    assert count_losses([(str(key), "applied") for key in (kept, kept, changed, missing)], rows) == 3
