"""Takes words out of what imports keep. Their files cannot be searched for them, so none of those stays."""

from django.utils.translation import gettext as _

from memoryhub.actions.importing.requests import discard
from memoryhub.actions.importing.uploads import remove_folder
from memoryhub.models import Import, Imprint, Workspace
from memoryhub.queries.paging import batched
from memoryhub.queries.reach import Reach


def clear_imports(workspace: Workspace, reach: Reach) -> None:
    ids = [
        *(row.id for row in (*reach.memories, *reach.conversations)),
        *(turn.conversation_id for turn in reach.turns),
    ]
    writers = set()
    for batch in batched(ids):
        imprints = Imprint.objects.filter(item_id__in=batch)
        writers |= set(imprints.values_list("import_id", flat=True))
        imprints.update(fingerprint="", content="")
    for run in workspace.imports.exclude(state=Import.State.DISCARDED):
        if run.is_unconfirmed:
            discard(run, _("Something was erased in this workspace, and the files might have held it."))
            continue
        if run.uploaded and run.state == Import.State.IMPORTING:
            run.state = Import.State.STOPPED
            run.error = _("Something was erased in this workspace. Upload the same files again to add the rest.")
        if run.id in writers or reach.user_id:
            # A file can be named after what it says, or whom it is about.
            run.name, run.options = "", {}
        run.report = {name: value for name, value in run.report.items() if name not in ("samples", "warnings")}
        run.save()
        remove_folder(run)
