"""Two workspaces, to which anything may happen in any order."""

import shutil
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db.models import Q
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from memoryhub.core.access import COMMAND_LINE
from memoryhub.erasure.trash import empty_trash
from memoryhub.errors import Invalid, NotFound, Outdated
from memoryhub.mem0.filters import parse_filter
from memoryhub.memories import editing
from memoryhub.memories.context import build_context
from memoryhub.memories.deleting import delete_memory
from memoryhub.memories.recall import find_filtered, find_relevant
from memoryhub.models import Changeset, Memory, Proposal
from memoryhub.restoring.installation import restore_backup
from memoryhub.restoring.preview import Part
from memoryhub.review import decisions
from memoryhub.review.autopilot import run_autopilot
from memoryhub.review.kinds import handler_for
from memoryhub.schemas import Choice, ContextQuery, MemoryChanges, RecallQuery
from memoryhub.schemas.administration import RewindTarget
from memoryhub.schemas.recall import FilteredQuery
from memoryhub.vocabulary import Status
from memoryhub.withdrawals.rewinding import plan_rewind, rewind
from tests.backups.helpers import back_up
from tests.cast import Team
from tests.invariants import stored

# They conflict with, reword or repeat one another, and one word finds them all.
WORD = "ferry"
TEXTS = (
    "The ferry leaves on Tuesday",
    "The ferry leaves on Thursday",
    "Ingrid leads the ferry team.",
    "Ingrid now leads the ferry team.",
    "The ferry is closed today",
)
USER = "ann"
HELD = [{"tier": "identity"}, {"kind": "lesson", "applies_when": "sailing", "basis": "Seen once"}]

texts = st.sampled_from(TEXTS)
lifetimes = st.sampled_from([None, timedelta(minutes=30), timedelta(days=5)])
# Which one of whatever there is, counted from the newest.
picks = st.integers(0, 7)


def pick(rows, number):
    rows = list(rows)
    if not rows:
        raise NotFound("There is none yet.")
    return rows[-1 - number % len(rows)]


def shelved(backup):
    """A copy, since old backups are cleared away as time passes."""
    return Path(shutil.copy(backup.path, settings.DATA_DIR))


class Store(RuleBasedStateMachine):
    def __init__(self, clock, taken: Counter):
        super().__init__()
        call_command("flush", interactive=False)
        self.clock, self.taken = clock, taken
        self.team, self.neighbours = Team("Harbour"), Team("Elsewhere")
        self.workspace, self.agent, self.admin = self.team.workspace, self.team.agent.actor, self.team.admin.actor
        self.owed = {}
        """The versions that must be in the store."""
        self.read = {}
        """What a client can have read, by memory and version number. No restore resets it."""
        self.first_seen, self.emptied, self.backups, self.moments = {}, set(), [], []

    @contextmanager
    def attempt(self, step):
        """A step may be refused, and has then changed no memory."""
        before = stored.memories()
        try:
            yield
        except (Invalid, NotFound, Outdated):
            assert stored.memories() == before
        else:
            self.taken[step] += 1

    def memory(self, number):
        return pick(self.workspace.memories.order_by("created_at"), number)

    @initialize()
    def begin(self):
        self.neighbours.agent.store(TEXTS[0])
        for text in TEXTS[:4]:
            self.team.agent.store(text)
        self.write(TEXTS[4], HELD[0], None)
        self.write(TEXTS[4], {"user_id": USER}, timedelta(minutes=30))
        self.scan(grace=True)
        self.back_up()

    @rule(text=texts, fields=st.sampled_from([{}, {"user_id": USER}, *HELD]), lifetime=lifetimes)
    def write(self, text, fields, lifetime):
        known = set(Memory.objects.values_list("id", flat=True))
        with self.attempt("write"):
            memory = self.team.agent.store(text, expires_at=lifetime and timezone.now() + lifetime, **fields)
            assert memory.id in known or (memory.status == Status.PENDING) == (fields in HELD)

    @rule(number=picks, text=texts, by_agent=st.booleans(), lifetime=lifetimes)
    def edit(self, number, text, by_agent, lifetime):
        with self.attempt("edit"):
            memory, expiry = self.memory(number), lifetime and timezone.now() + lifetime
            changes = MemoryChanges(version=memory.version, text=text, expires_at=expiry)
            editing.edit_memory(memory.id, changes, actor=self.agent if by_agent else self.admin)

    @rule(number=picks, by_agent=st.booleans())
    def delete(self, number, by_agent):
        with self.attempt("delete"):
            changed = delete_memory(self.memory(number).id, actor=self.agent if by_agent else self.admin)
            assert changed.held_as or self.memory(number).status == Status.DELETED

    @rule(span=st.sampled_from([timedelta(hours=1), timedelta(days=8), timedelta(days=200)]))
    def let_time_pass(self, span):
        self.clock.shift(span)
        overdue = Q(status=Status.DELETED, updated_at__lt=timezone.now() - timedelta(self.workspace.policy.trash_days))
        waste = set(Memory.objects.filter(overdue).values_list("id", flat=True))
        while absorbed := Memory.objects.filter(status=Status.MERGED, successor_id__in=waste).exclude(pk__in=waste):
            waste |= {memory.id for memory in absorbed}
        self.emptied |= waste
        spared = [memory for memory in stored.memories() if memory["id"] not in waste]
        empty_trash()
        assert [memory for memory in stored.memories() if memory["id"] not in waste] == spared
        self.taken["time"] += 1

    @rule(grace=st.booleans())
    def scan(self, grace):
        before = stored.memories(), stored.versions()
        self.team.scan(grace=grace)
        run_autopilot(self.workspace.slug)
        assert (stored.memories(), stored.versions()) == before, "A worker changed a memory."
        self.taken["scan"] += 1

    @rule(number=picks, action=picks, side=picks)
    def decide(self, number, action, side):
        with self.attempt("decide"):
            card = pick(self.workspace.proposals.open().order_by("id").with_items(), number)
            choice = Choice(action=pick(handler_for(card).actions(card), action), keep=pick(card.memories, side).id)
            decisions.decide(card.id, choice, actor=self.admin)

    @rule(number=picks)
    def undo(self, number):
        with self.attempt("undo"):
            change = pick(Changeset.objects.filter(workspace=self.workspace, undone_at=None).order_by("id"), number)
            if card := Proposal.objects.filter(decisions__changeset=change).first():
                decisions.undo_decision(card.id, actor=self.admin)
            else:
                decisions.undo_changeset(change.id, actor=self.admin)

    @rule(number=picks, to=picks)
    def roll_back(self, number, to):
        with self.attempt("roll back"):
            memory = pick(self.workspace.memories.filter(version__gt=1).order_by("created_at"), number)
            target = pick(memory.versions.order_by("-number"), to)
            changed = editing.roll_back_memory(memory.id, to=target.number, version=memory.version, actor=self.admin)
            assert changed.memory.text == target.text

    @rule(number=picks, agent=st.sampled_from(["", "scribe"]))
    def rewind(self, number, agent):
        with self.attempt("rewind"):
            target = RewindTarget(to=pick(self.moments[::-1], number), agent=agent)
            rewind(target, previewed=plan_rewind(self.admin, target).digest, actor=self.admin)

    @rule()
    def back_up(self):
        self.backups.append((shelved(back_up()), stored.versions()))
        # A restore of one workspace must leave this alone.
        self.neighbours.agent.store(f"The neighbours have seen {len(self.backups)} backups")

    @rule(which=picks, number=picks)
    def restore_memory(self, which, number):
        path, saved = pick(self.backups, which)
        ours = {row["memory_id"]: None for row in saved.values() if row["memory__workspace"] == self.workspace.slug}
        with self.attempt("restore a memory"):
            part = Part(memory_id=pick(sorted(ours), number))
            restore_backup(author=COMMAND_LINE, path=path, part=part, overwrite_newer=True)
            last = max(
                (row for row in saved.values() if row["memory_id"] == part.memory_id), key=lambda row: row["number"]
            )
            assert Memory.objects.get(pk=part.memory_id).text == last["text"]

    @rule(which=picks, slug=st.sampled_from(["harbour", ""]))
    def restore(self, which, slug):
        """What it displaces is in the safety backup, which a later step may restore in its turn."""
        (path, saved), before = pick(self.backups, which), stored.versions()
        done = restore_backup(author=COMMAND_LINE, path=path, part=Part(workspace=slug), overwrite_newer=True)
        assert stored.texts_in(done.safety_backup) == {key: row["text"] for key, row in before.items()}
        self.backups.append((shelved(done.safety_backup), before))
        self.owed = {key: row for key, row in saved.items() if slug in ("", row["memory__workspace"])}
        self.owed |= {key: row for key, row in before.items() if slug not in ("", row["memory__workspace"])}
        assert stored.versions() == self.owed
        self.taken["restore a workspace" if slug else "restore everything"] += 1

    @invariant()
    def no_version_is_lost(self):
        present = stored.versions()
        assert self.owed.keys() <= present.keys(), "A version was lost."
        for key, row in present.items():
            is_blanked = row["memory_id"] in self.emptied and not row["text"]
            assert is_blanked or row == self.first_seen.setdefault(key, row), "A version was altered."
        for memory in Memory.objects.prefetch_related("versions"):
            history = sorted(memory.versions.all(), key=lambda version: version.number)
            numbers = [version.number for version in history]
            assert (numbers[0], numbers[-1]) == (1, memory.version), "A version was lost."
            gaps = [later for earlier, later in pairwise(numbers) if later > earlier + 1]
            assert not gaps or any(step.startswith("restore") for step in self.taken), "A version was lost."
            assert history[-1].content() == memory.content(), "A change made no version."
        self.owed = present
        self.moments.append(timezone.now())

    @invariant()
    def a_number_keeps_its_words(self):
        for memory_id, number, text in Memory.objects.filter(erased_at=None).values_list("id", "version", "text"):
            assert self.read.setdefault((memory_id, number), text) == text, "A version number has other words."

    @invariant()
    def just_the_active_are_recalled(self):
        self.workspace.refresh_from_db()
        self.agent.workspace.refresh_from_db()
        fit, asked = stored.fit_for_recall(self.workspace, USER), {"query": WORD, "user_id": USER, "limit": 200}
        filtered = FilteredQuery(query=WORD, condition=parse_filter({"user_id": [USER, None]}), limit=200)
        for found in (find_relevant(self.agent, RecallQuery(**asked)), find_filtered(self.agent, filtered, None)):
            assert {(one.item.id, one.item.text) for one in found} == fit, "Recall and the versions differ."
        context = build_context(self.agent, ContextQuery(**asked))
        assert {(one.item.id, one.item.text) for one in context.items} <= fit, "The context holds too much."
