"""Teams live four weeks in which some facts change, and then ask about them.

It fails if, with a reviewer, over 15% of the answers give an outdated fact with no warning.

Three agents write six stories over 28 days, in English and Chinese. Each has 40 steady facts and 15 that change. An
answer warns by naming the new fact in `may_be_replaced_by`. Each week the reviewer admits what was held and decides the
open conflicts. The simulated agent sends `replaces` if the old fact is among five `related` memories.
"""

import argparse
import random
import sys
import tomllib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import UUID

import time_machine

import benchmarks.scratch  # noqa: F401
from memoryhub.accounts import tokens, workspaces
from memoryhub.conflicts.judging import judge_next
from memoryhub.core import access, engines
from memoryhub.errors import Outdated
from memoryhub.management.migrating import migrate
from memoryhub.memories.context import build_context
from memoryhub.memories.related import load_related, search_related
from memoryhub.memories.remembering import remember
from memoryhub.models import Memory
from memoryhub.review.decisions import decide
from memoryhub.schemas import Choice, ContextQuery, MemoryDraft
from memoryhub.search.embedding import embed_next
from memoryhub.vocabulary import ProposalKind, Role

STORIES = Path(__file__).with_name("four_weeks_stories")
FIRST_DAY = datetime(2030, 4, 1, 9, tzinfo=UTC)
DAYS = 28
# The last of a story's steady facts come as news, among the changes.
NEWS = 12
AGENTS = ("juniper", "porter", "scout")
RELATED_READ = 5
MOST_OUTDATED = 0.15


@dataclass(frozen=True)
class Story:
    name: str
    steady: list[dict[str, str]]
    changes: list[dict[str, str]]


@dataclass(frozen=True)
class Way:
    """Both the reviewer and the agent that uses `replaces` are scripts that know the right answer."""

    name: str
    has_reviewer: bool = False
    replaces: bool = False


REVIEWED = Way("a weekly reviewer", has_reviewer=True)
WAYS = (
    Way("nobody reviews"),
    REVIEWED,
    Way("simulated agent, no reviewer", replaces=True),
    Way("simulated agent and reviewer", has_reviewer=True, replaces=True),
)


class Team:
    def __init__(self, story: Story, way: Way) -> None:
        self.story, self.way = story, way
        self.workspace = workspaces.ensure_workspace(f"{story.name} {way.name}", author=access.COMMAND_LINE)
        operator = access.operator_of(self.workspace)
        self.agents = [access.actor_for_token(tokens.create_agent_token(name, actor=operator)) for name in AGENTS]
        self.reviewer = access.actor_for_token(tokens.create_member_token("reviewer", Role.REVIEWER, actor=operator))
        self.ids: dict[str, UUID] = {}
        self.outdates = {change["now"]: change["was"] for change in story.changes}
        self.counts: Counter[str] = Counter()

    def live(self, clock: time_machine.Traveller, seed: int) -> None:
        chance = random.Random(f"{seed} {self.story.name}")
        facts = [one["fact"] for one in self.story.steady]
        days = {text: chance.randrange(7) for text in (*facts[:-NEWS], *self.outdates.values())}
        days |= {text: chance.randrange(7, DAYS) for text in (*facts[-NEWS:], *self.outdates)}
        for day in range(DAYS):
            clock.move_to(FIRST_DAY + timedelta(days=day))
            for text in chance.sample(todays := [text for text in days if days[text] == day], len(todays)):
                self._write(text, chance.choice(self.agents), run_id=f"day-{day}")
            self._work()
            if self.way.has_reviewer and day % 7 == 6:
                self._review()

    def ask(self) -> None:
        for change in self.story.changes:
            given = self._answer(change["question"])
            was, now = given.get(self.ids[change["was"]]), self.ids[change["now"]]
            self.counts["changed"] += 1
            self.counts["current"] += now in given
            self.counts["outdated"] += was is not None and now not in was.may_be_replaced_by
        for steady in self.story.steady:
            fact = self._answer(steady["question"]).get(self.ids[steady["fact"]])
            self.counts["steady"] += 1
            self.counts["found"] += fact is not None
            self.counts["warned"] += bool(fact and fact.may_be_replaced_by)

    def _write(self, text: str, agent: access.Actor, *, run_id: str) -> None:
        draft = MemoryDraft.model_validate({"text": text, "source": "stated", "run_id": run_id})
        found = search_related(draft, actor=agent) if self.way.replaces and text in self.outdates else []
        memory = remember(draft, actor=agent).memory
        self.ids[text] = memory.id
        for related in load_related(memory, found, limit=RELATED_READ, actor=agent):
            if related.text == self.outdates[text]:
                remember(draft.model_copy(update={"replaces": [related.id]}), actor=agent)

    def _work(self) -> None:
        while embed_next(self.workspace) or judge_next(self.workspace):
            pass

    def _review(self) -> None:
        """It admits what was held and decides the conflicts. It looks nowhere but in the inbox."""
        for proposal in self.workspace.proposals.open().filter(kind=ProposalKind.ADMIT):
            decide(proposal.id, Choice(action="approve"), actor=self.reviewer)
            self.counts["admitted"] += 1
        self._work()
        for proposal in self.workspace.proposals.open().filter(kind=ProposalKind.CONFLICT).with_items():
            texts = {memory.text: memory.id for memory in proposal.memories}
            winners = [texts[now] for now, was in self.outdates.items() if {now, was} == texts.keys()]
            choice = Choice(action="keep", keep=winners[0]) if winners else Choice(action="reject")
            with suppress(Outdated):
                decide(proposal.id, choice, actor=self.reviewer)
                self.counts["decisions"] += 1

    def _answer(self, question: str) -> dict[UUID, Memory]:
        context = build_context(self.agents[0], ContextQuery(query=question))
        return {one.item.id: one.item for one in context.items if isinstance(one.item, Memory)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not (engines.has_embedder() and engines.has_judge()):
        sys.exit("Fetch the models first: memoryhub models fetch")
    migrate()
    stories = [Story(path.stem, **tomllib.loads(path.read_text("utf-8"))) for path in sorted(STORIES.glob("*.toml"))]
    totals: dict[Way, Counter[str]] = {way: Counter() for way in WAYS}
    for way, counts in totals.items():
        for story in stories:
            with time_machine.travel(FIRST_DAY) as clock:
                team = Team(story, way)
                team.live(clock, options.seed)
                team.ask()
            counts += team.counts
        print(
            f"{way.name}: of {counts['changed']} answers about changed facts, {counts['outdated']} "
            f"({counts['outdated'] / counts['changed']:.0%}) give the outdated one unflagged, and {counts['current']} "
            f"the current one. Of {counts['steady']} steady facts, {counts['found']} are found, and {counts['warned']} "
            f"flagged for nothing. {counts['admitted']} admitted, and {counts['decisions']} conflicts decided.",
            flush=True,
        )
    if totals[REVIEWED]["outdated"] > MOST_OUTDATED * totals[REVIEWED]["changed"]:
        sys.exit("The target is missed.")


if __name__ == "__main__":
    main()
