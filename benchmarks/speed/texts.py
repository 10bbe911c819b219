"""Seeded, fictional facts, each with a question that only it answers. A shorter run is the start of a longer one."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice, product
from string import Formatter
from typing import NamedTuple

from benchmarks.speed import words

CHINESE_SHARE = 0.1
FEWEST_WORDS, MOST_WORDS = 8, 25


class Fact(NamedTuple):
    text: str
    question: str


def facts(stop: int, start: int = 0) -> list[Fact]:
    return list(islice(all_facts(), start, stop))


def asked_about(stored: Sequence[Fact], count: int) -> list[Fact]:
    """No two are the same, so that no cache helps anyone."""
    return random.Random(2).sample(stored, min(count, len(stored)))


def all_facts() -> Iterator[Fact]:
    author, asked = _Author(), set()
    while True:
        fact = author.chinese() if author.random.random() < CHINESE_SHARE else author.english()
        if fact.question not in asked:
            asked.add(fact.question)
            yield fact


class _Author:
    def __init__(self) -> None:
        self.random = random.Random(1)
        surnames = self._joined(words.STEMS, words.LINKS, words.SURNAME_ENDS)
        people = [f"{self.random.choice(words.FIRST_NAMES)} {surname}" for surname in surnames]
        self.english_words = {
            "other": self._zipf(people),
            "town": self._zipf(self._joined(words.STEMS, words.LINKS, words.TOWN_ENDS)),
            "deed": self._zipf(words.DEEDS),
            "thing": self._zipf(words.THINGS),
            "quality": self._zipf(words.QUALITIES),
            "event": self._zipf(words.EVENTS),
            "month": self._zipf(words.MONTHS),
            "day": self._zipf(words.DAYS),
            "number": self._zipf(range(2, 1000)),
        }
        stems = words.CHINESE_TOWN_STEMS
        self.chinese_words = self.english_words | {
            "other": self._zipf(self._joined(words.CHINESE_SURNAMES, words.CHINESE_GIVEN, words.CHINESE_GIVEN)),
            "town": self._zipf(self._joined(stems, stems, words.CHINESE_TOWN_ENDS)),
            "deed": self._zipf(words.CHINESE_DEEDS),
            "thing": self._zipf(words.CHINESE_THINGS),
            "quality": self._zipf(words.CHINESE_QUALITIES),
        }

    def english(self) -> Fact:
        person, (told, asked), quality, thing, town = _main_words(self.english_words)
        text = f"{person} {told} the {quality} {thing} in {town}"
        length = self.random.randint(FEWEST_WORDS, MOST_WORDS)
        for reason in self.random.sample(words.REASONS, 4):
            if len((longer := f"{text} {_filled(reason, self.english_words)}").split()) <= length:
                text = longer
        return Fact(f"{text}.", f"Where did {person} {asked} the {thing}?")

    def chinese(self) -> Fact:
        person, deed, quality, thing, town = _main_words(self.chinese_words)
        reasons = self.random.sample(words.CHINESE_REASONS, self.random.randint(1, 2))
        clauses = [f"{person}在{town}{deed}了{quality}{thing}", *(_filled(one, self.chinese_words) for one in reasons)]
        return Fact("，".join(clauses) + "。", f"{person}是在哪里{deed}{thing}的？")

    def _joined(self, *parts: Sequence[str]) -> list[str]:
        names = sorted({"".join(pieces).capitalize() for pieces in product(*parts)})
        self.random.shuffle(names)
        return names

    def _zipf(self, choices: Sequence) -> Callable:
        """Mandelbrot's offset keeps the first few from taking over."""
        weights = list(accumulate(1 / (rank + 10) for rank in range(len(choices))))
        return lambda: self.random.choices(choices, cum_weights=weights)[0]


def _main_words(draw: dict[str, Callable]) -> list:
    return [draw[slot]() for slot in ("other", "deed", "quality", "thing", "town")]


def _filled(template: str, draw: dict[str, Callable]) -> str:
    return template.format(**{slot: draw[slot]() for _, slot, _, _ in Formatter().parse(template) if slot})
