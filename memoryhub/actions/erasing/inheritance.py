"""Takes back what memories that stay have inherited from those that are erased."""

from collections.abc import Sequence
from uuid import UUID

from memoryhub.actions.indexing import index_memories
from memoryhub.models import Judgement, Memory, Proposal, Version, Workspace
from memoryhub.queries.paging import batched
from memoryhub.queries.reach import Merge, merges_of
from memoryhub.vocabulary import Kind


def disinherit(workspace: Workspace, erased: Sequence[Memory]) -> None:
    """Call it while the erased ones still have their words. It alters versions in place, as only erasure may."""
    ids = {memory.id for memory in erased}
    for batch in batched(erased):
        for merge in list(merges_of(batch)):
            if merge.after.memory_id not in ids:
                _take_back_gains(workspace, merge)
        if lessons := list(Version.objects.filter(memory__in=batch, kind=Kind.LESSON)):
            _take_back_cases(workspace, lessons, spare=ids)


def _take_back_gains(workspace: Workspace, merge: Merge) -> None:
    """From the survivor of a merge that has since come apart."""
    before, after = merge
    tags = set(after.tags) - set(before.tags)
    cases = set(after.named_cases) - set(before.named_cases)
    survivor = Memory.objects.get(pk=after.memory_id)
    for row in (survivor, *survivor.versions.filter(number__gte=after.number)):
        row.text = before.text if row.text == after.text else row.text
        row.arc = before.arc if row.arc == after.arc else row.arc
        row.tags = [tag for tag in row.tags if tag not in tags]
        if row.lesson:
            row.lesson["cases"] = [case for case in row.lesson["cases"] if case not in cases]
        row.save(update_fields=["text", "arc", "tags", "lesson"])
    if before.text != after.text:
        # Cards and verdicts quote the words in which two memories differ.
        Proposal.objects.filter(items__version__in=survivor.versions.filter(number=after.number)).update(details={})
        for side in ("older", "newer"):
            Judgement.objects.filter(**{side: survivor}, created_at__gte=after.created_at).update(differences=[])
    index_memories(workspace, [survivor])


def _take_back_cases(workspace: Workspace, erased: Sequence[Version], *, spare: set[UUID]) -> None:
    """A lesson that generalises another carries the names of that one's cases."""
    ids = {str(version.memory_id) for version in erased}
    cases = {case for version in erased for case in version.named_cases}
    lessons = Version.objects.filter(memory__workspace=workspace, kind=Kind.LESSON)
    versions = [version for version in lessons if version.lesson.get("derived_from")]
    ancestors, heirs = set(ids), set[UUID]()
    while found := {one.memory_id for one in versions if ancestors & set(one.lesson["derived_from"])} - heirs:
        heirs |= found
        ancestors |= set(map(str, found))
    heirs -= spare
    for row in (*Memory.objects.filter(pk__in=heirs), *Version.objects.filter(memory__in=heirs)):
        if row.lesson:
            row.lesson["cases"] = [case for case in row.lesson["cases"] if case not in cases]
            row.lesson["derived_from"] = [parent for parent in row.lesson["derived_from"] if parent not in ids]
            row.save(update_fields=["lesson"])
