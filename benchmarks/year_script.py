"""What happens to an agent in a year: a seeded, fictional script that knows nothing of how memoryhub decides."""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum

DAYS = 365


class Role(Enum):
    JUNK = "leftovers and pleasantries"
    GUESS = "idle guesses"
    WORKING = "working knowledge"
    FACT = "stated facts"
    DEFINING = "once-said and defining"
    FELLOW = "from the same talks"


NOISE = (Role.JUNK, Role.GUESS)
# Defining memories bring their fellows with them, so they make about 6% in all.
SHARES = {Role.JUNK: 15, Role.GUESS: 33, Role.WORKING: 22, Role.FACT: 28, Role.DEFINING: 2}
SOURCES = {
    Role.JUNK: ["inferred"],
    Role.GUESS: ["inferred"],
    Role.WORKING: ["tool", "document"],
    Role.FACT: ["stated"],
    Role.DEFINING: ["inferred", "inferred", "stated"],
    Role.FELLOW: ["inferred", "inferred", "stated"],
}
WORDING = {
    Role.JUNK: ["## Step {n}", "[score=0.{n} recalls=0]"],
    Role.GUESS: ["{name} might enjoy {topic}", "{name} 大概對 {topic} 有興趣"],
    Role.WORKING: ["The {topic} endpoint takes a {name} header", "{topic} 模組由 {name} 設定檔控制"],
    Role.FACT: ["{name} looks after {topic}", "{name} 負責 {topic}"],
    Role.DEFINING: ["I promised {name} never to share {topic}", "我答應 {name} 不會透露 {topic}"],
    Role.FELLOW: ["{name} seemed uneasy about {topic}", "{name} 提到 {topic} 時很認真"],
}
# The chance that a memory is looked for at all, and then at most how often. Defining ones never are.
DEMAND = {Role.GUESS: (0.1, 1), Role.WORKING: (0.5, 3), Role.FACT: (0.4, 3)}
# Who marks a defining memory, and how. It happens once, within this many days.
MARKS = [("person", "matters"), ("agent", "matters"), ("agent", "reflected"), ("agent", "reflected")]
MARKED_WITHIN = 6


@dataclass(eq=False)
class Note:
    role: Role
    text: str
    topic: str
    source: str
    talk: int
    """Notes with the same number come from one conversation."""


@dataclass
class Day:
    written: list[Note] = field(default_factory=list)
    looked_for: list[Note] = field(default_factory=list)
    marked: list[tuple[Note, str, str]] = field(default_factory=list)


def write_script(size: int, seed: int) -> list[Day]:
    chance = random.Random(seed)
    days: defaultdict[int, Day] = defaultdict(Day)
    count = 0
    while count < size:
        day = chance.randrange(DAYS)
        (role,) = chance.choices(list(SHARES), list(SHARES.values()))
        # A day has one ordinary conversation; a defining one is a talk of its own.
        talk = DAYS + count if role == Role.DEFINING else day
        roles = [role, *[Role.FELLOW] * chance.randint(1, 3)] if role == Role.DEFINING else [role]
        notes = [_note(chance, one, count + offset, talk) for offset, one in enumerate(roles[: size - count])]
        count += len(notes)
        days[day].written += notes
        if role == Role.DEFINING:
            days[min(day + chance.randint(0, MARKED_WITHIN), DAYS - 1)].marked.append((notes[0], *chance.choice(MARKS)))
        likelihood, most = DEMAND.get(role, (0, 0))
        if chance.random() < likelihood:
            for _ in range(chance.randint(1, most)):
                days[day + int(chance.expovariate(1 / 45))].looked_for.append(notes[0])
    return [days[number] for number in range(DAYS)]


def _note(chance: random.Random, role: Role, number: int, talk: int) -> Note:
    name, topic = _word(chance).title(), _word(chance)
    text = chance.choice(WORDING[role]).format(n=number, name=name, topic=topic)
    return Note(role, text, topic, chance.choice(SOURCES[role]), talk)


def _word(chance: random.Random) -> str:
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aiou") for _ in range(4))
