from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.actions.backups import safeguard
from memoryhub.actions.writing import writing
from memoryhub.drafts import RewindTarget
from memoryhub.errors import Invalid, Outdated
from memoryhub.models import Backup, Changeset
from memoryhub.queries.rewinding import RewindPlan, plan_rewind
from memoryhub.vocabulary import Event


def rewind(target: RewindTarget, *, previewed: str, actor: Actor) -> Changeset:
    """Rolls an agent or the workspace back, as new versions. `previewed` is the `digest` of the plan that was seen."""
    access.require_admin(actor)
    _as_previewed(actor, target, previewed)
    safeguard(author=actor, trigger=Backup.Trigger.BEFORE_ROLLBACK)
    with writing(actor, Event.MEMORY_REWOUND) as write:
        # Writers carried on during the backup.
        plan = _as_previewed(actor, target, previewed)
        changeset = write.make_undoable()
        write.revise_all([(step.memory, step.changes) for step in plan.steps])
    return changeset


def _as_previewed(actor: Actor, target: RewindTarget, previewed: str) -> RewindPlan:
    plan = plan_rewind(actor, target)
    if plan.digest != previewed:
        raise Outdated(_("Memories have changed since the preview. Look at it again."))
    if not plan.steps:
        raise Invalid(_("Nothing has changed since then."))
    return plan
