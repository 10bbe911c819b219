"""The rows of the Overview's two lists."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.forms import BoundField
from django.utils import timezone
from django.utils.translation import gettext as _

from memoryhub.access import Actor
from memoryhub.models import labels
from memoryhub.queries.approvals import Approval, approval_by_kind
from memoryhub.queries.engines import EngineStatus, ModelState
from memoryhub.queries.inbox import waiting_by_kind
from memoryhub.web.overview.forms import SensitivityForm

RECENT = timedelta(days=30)


@dataclass(frozen=True, kw_only=True)
class KindRow:
    kind: str
    label: str
    waiting: int
    recent: Approval
    all_time: Approval
    sensitivity: BoundField | None


def kind_rows(actor: Actor, form: SensitivityForm) -> list[KindRow]:
    """Those that can be tuned come first."""
    waiting = waiting_by_kind(actor)
    recent, all_time = approval_by_kind(actor, since=timezone.now() - RECENT), approval_by_kind(actor)
    rows = [
        KindRow(
            kind=kind,
            label=label,
            waiting=waiting.get(kind, 0),
            recent=recent.get(kind, Approval()),
            all_time=all_time.get(kind, Approval()),
            sensitivity=form[kind] if kind in form.fields else None,
        )
        for kind, label in labels.proposal_kinds().items()
    ]
    return sorted(rows, key=lambda row: row.sensitivity is None)


def model_rows(status: EngineStatus) -> list[tuple[ModelState, str]]:
    """Each model with its job."""
    jobs = {
        settings.EMBEDDING_MODEL: _("Searches by meaning"),
        settings.JUDGE_MODEL: _("Judges conflicts and duplicates"),
    }
    return [(model, jobs[model.name]) for model in status.models]
