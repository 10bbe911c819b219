"""Takes back what memories that stay have inherited from those that are erased."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from memoryhub.core.paging import batched
from memoryhub.erasure.reach import Merge, merges_of
from memoryhub.models import Judgement, Memory, Proposal, Version, Workspace
from memoryhub.search.entries import heirs_of, index_memories
from memoryhub.vocabulary import Kind


@dataclass(frozen=True)
class Gains:
    """What the survivor of a merge took over."""

    tags: set[str]
    cases: set[str]
    arcs: set[str]

    @classmethod
    def of(cls, merge: Merge) -> Self:
        before, after = merge
        return cls(
            tags=set(after.tags) - set(before.tags),
            cases=set(after.named_cases) - set(before.named_cases),
            arcs={after.arc} - {before.arc},
        )

    def __and__(self, other: Self) -> Self:
        return type(self)(self.tags & other.tags, self.cases & other.cases, self.arcs & other.arcs)

    def __bool__(self) -> bool:
        return bool(self.tags or self.cases or self.arcs)


def disinherit(workspace: Workspace, erased: Sequence[Memory], *, along_with: set[UUID]) -> None:
    """Call it while the erased ones still have their words. It alters versions in place, as only erasure may."""
    ids = {memory.id for memory in erased} | along_with
    for batch in batched(erased):
        for merge in list(merges_of(batch)):
            if merge.after.memory_id not in ids:
                _take_back_wording(workspace, merge)
                _take_back_gains(workspace, merge, Gains.of(merge), erased=ids)
        if lessons := list(Version.objects.filter(memory__in=batch, kind=Kind.LESSON)):
            cases = {case for lesson in lessons for case in lesson.named_cases}
            _take_back_cases(workspace, {lesson.memory_id for lesson in lessons}, cases, erased=ids)


def _take_back_wording(workspace: Workspace, merge: Merge) -> None:
    """From the history of a former survivor. One that still has the merge's wording is erased instead."""
    before, after = merge
    if before.text == after.text:
        return
    worded = Version.objects.filter(memory=after.memory_id, number__gte=after.number, text=after.text)
    # A stored proposal may quote the words in which two memories differ.
    Proposal.objects.filter(items__version__in=worded).update(details={})
    for side in ("older", "newer"):
        Judgement.objects.filter(**{side: after.memory_id}, created_at__gte=after.created_at).update(key="")
    worded.update(text=before.text)
    index_memories(workspace, list(Memory.objects.filter(pk__in=heirs_of([after.memory_id]))))


def _take_back_gains(workspace: Workspace, merge: Merge, gains: Gains, *, erased: set[UUID]) -> None:
    """From the survivor of a merge that has since come apart, and from whatever it handed them on to."""
    if not gains:
        return
    survivor = Memory.objects.get(pk=merge.after.memory_id)
    for row in (survivor, *survivor.versions.filter(number__gte=merge.after.number)):
        row.arc = merge.before.arc if row.arc in gains.arcs else row.arc
        row.tags = [tag for tag in row.tags if tag not in gains.tags]
        if row.lesson:
            row.lesson["cases"] = [case for case in row.lesson["cases"] if case not in gains.cases]
        row.save(update_fields=["arc", "tags", "lesson"])
    index_memories(workspace, [survivor])
    if gains.cases:
        _take_back_cases(workspace, {survivor.id}, gains.cases, erased=erased)
    for onward in list(merges_of([survivor])):
        if onward.after.created_at > merge.after.created_at and onward.after.memory_id not in erased:
            _take_back_gains(workspace, onward, gains & Gains.of(onward), erased=erased)


def _take_back_cases(workspace: Workspace, parents: set[UUID], cases: set[str], *, erased: set[UUID]) -> None:
    """A lesson that generalises another carries the names of that one's cases."""
    lessons = Version.objects.filter(memory__workspace=workspace, kind=Kind.LESSON)
    versions = [version for version in lessons if version.lesson.get("derived_from")]
    ancestors, heirs = set(map(str, parents)), set[UUID]()
    while found := {one.memory_id for one in versions if ancestors & set(one.lesson["derived_from"])} - heirs:
        heirs |= found
        ancestors |= set(map(str, found))
    heirs -= erased
    for row in (*Memory.objects.filter(pk__in=heirs), *Version.objects.filter(memory__in=heirs)):
        if row.lesson:
            row.lesson["cases"] = [case for case in row.lesson["cases"] if case not in cases]
            row.lesson["derived_from"] = [one for one in row.lesson["derived_from"] if UUID(one) not in erased]
            row.save(update_fields=["lesson"])
