"""Lives a year through the real actions, with a reviewer who approves every prune, demotion and expiry.

It fails if a defining memory is lost, an arc is broken, or under 90% of the noise goes.

`--budget 1` sets no budget. Each defining memory comes with up to three more from the same talk, which are its arc. The
policy of recency counts the last write, lookup or mark. The year has no merges, conflicts or identity lines.
"""

import argparse
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import UUID

import time_machine
from django.utils import timezone

import benchmarks.scratch  # noqa: F401
from benchmarks.year_script import NOISE, Day, Note, Role, write_script
from memoryhub.accounts import tokens, workspaces
from memoryhub.core import access
from memoryhub.errors import Outdated
from memoryhub.housekeeping import keep_house
from memoryhub.management.migrating import migrate
from memoryhub.memories.conversations import archive_conversation
from memoryhub.memories.remembering import remember_all
from memoryhub.memories.signals import give_signal
from memoryhub.memories.usage import flush_recalls, recall
from memoryhub.review.decisions import decide
from memoryhub.review.policy import set_policy
from memoryhub.schemas import Choice, ConversationDraft, MemoryDraft, RecallQuery, SignalDraft
from memoryhub.schemas.policy import Policy
from memoryhub.scoring import trust
from memoryhub.vocabulary import ProposalKind, Status
from memoryhub.vocabulary import Role as MemberRole

NEW_YEAR = datetime(2030, 1, 1, 12, tzinfo=UTC)
CLEAN_UPS = (ProposalKind.PRUNE, ProposalKind.DEMOTE, ProposalKind.EXPIRE)
REVIEW_EVERY = 7
NOISE_THAT_MUST_GO = 0.9


class Year:
    def __init__(self, budget: int) -> None:
        self.workspace = workspaces.ensure_workspace("year", author=access.COMMAND_LINE)
        operator = access.operator_of(self.workspace)
        set_policy(Policy(memory_budget=budget), actor=operator)
        self.actors = {
            "agent": access.actor_for_token(tokens.create_agent_token("agent", actor=operator)),
            "person": access.actor_for_token(tokens.create_member_token("person", MemberRole.REVIEWER, actor=operator)),
        }
        self.ids: dict[Note, UUID] = {}
        self.last_touched: dict[Note, datetime] = {}
        self.approved = dict.fromkeys(CLEAN_UPS, 0)

    def live(self, day: Day) -> None:
        agent = self.actors["agent"]
        talks = {note.talk: self._archive(note) for note in {note.talk: note for note in day.written}.values()}
        drafts = [MemoryDraft(text=n.text, source=n.source, conversation_id=talks[n.talk]) for n in day.written]
        for note, outcome in zip(day.written, remember_all(drafts, actor=agent), strict=True):
            self.ids[note] = outcome.memory.id
        for note in day.looked_for:
            recall(RecallQuery(query=note.topic), actor=agent)
        for note, who, kind in day.marked:
            give_signal(self.ids[note], SignalDraft(kind=kind), actor=self.actors[who])
        flush_recalls()
        touched = [*day.written, *day.looked_for, *(note for note, _who, _kind in day.marked)]
        self.last_touched |= dict.fromkeys(touched, timezone.now())

    def review(self) -> None:
        """Clears the inbox until the workers have nothing more to offer."""
        while True:
            keep_house(self.workspace)
            proposals = list(self.workspace.proposals.open().filter(kind__in=CLEAN_UPS).order_by("id"))
            if not proposals:
                return
            for proposal in proposals:
                with suppress(Outdated):
                    decide(proposal.id, Choice(action="approve"), actor=self.actors["person"])
                    self.approved[proposal.kind] += 1

    def _archive(self, note: Note) -> UUID:
        draft = ConversationDraft(turns=[{"speaker": "user", "text": note.text}])
        return archive_conversation(draft, actor=self.actors["agent"]).id


def report(year: Year) -> bool:
    """Prints a table, and says whether memoryhub met its targets."""
    memories, now = year.workspace.memories.in_bulk(), timezone.now()
    ours = {note for note, memory_id in year.ids.items() if memories[memory_id].current_status == Status.ACTIVE}

    def best(merit: Callable[[Note], object]) -> set[Note]:
        return set(sorted(year.ids, key=merit, reverse=True)[: len(ours)])

    kept_by = {
        "memoryhub": ours,
        "recency only": best(year.last_touched.__getitem__),
        "trust only": best(lambda note: trust.score(memories[year.ids[note]].support, now)),
    }
    defining = {note for note in year.ids if note.role == Role.DEFINING}
    in_arcs = {note for note in year.ids if note.role in (Role.DEFINING, Role.FELLOW)}
    noise = {note for note in year.ids if note.role in NOISE}
    useful = year.ids.keys() - noise - in_arcs
    cards = ", ".join(f"{count} {kind}" for kind, count in year.approved.items())
    demoted = sum(memory.status == Status.DEMOTED for memory in memories.values())
    print(f"{len(year.ids)} memories written, {len(ours)} active at the end, {demoted} demoted. Cards: {cards}.\n")
    columns = [f"defining lost, of {len(defining)}", "arcs broken", f"noise gone, of {len(noise)}"]
    print(f"| policy | {' | '.join(columns)} | other memories kept, of {len(useful)} |")
    print("|---|---|---|---|---|")
    for name, kept in kept_by.items():
        broken = {note.talk for note in in_arcs - kept}
        shares = f"{len(noise - kept) / len(noise):.1%} | {len(useful & kept) / len(useful):.1%}"
        print(f"| {name} | {len(defining - kept)} | {len(broken)} | {shares} |")
    return in_arcs <= ours and len(noise - ours) >= NOISE_THAT_MUST_GO * len(noise)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--budget", type=float, default=0.4, help="as a share of the memories (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    migrate()
    script = write_script(options.memories, options.seed)
    with time_machine.travel(NEW_YEAR) as clock:
        year = Year(budget=int(options.memories * options.budget))
        for number, day in enumerate(script):
            clock.move_to(NEW_YEAR + timedelta(days=number))
            year.live(day)
            if number % REVIEW_EVERY == 0:
                year.review()
        sys.exit(0 if report(year) else "A target was missed.")


if __name__ == "__main__":
    main()
