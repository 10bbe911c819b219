"""The rows of the Overview's two lists."""

from dataclasses import dataclass

from django.conf import settings
from django.forms import BoundField
from django.utils.translation import gettext as _

from memoryhub.models import labels
from memoryhub.queries.approvals import Approval
from memoryhub.queries.attention import Workload
from memoryhub.queries.census import StoreFigures
from memoryhub.queries.engines import EngineStatus, ModelState
from memoryhub.web.overview.forms import SensitivityForm


@dataclass(frozen=True, kw_only=True)
class KindRow:
    kind: str
    label: str
    waiting: int
    recent: Approval
    all_time: Approval
    sensitivity: BoundField | None


def kind_rows(workload: Workload, figures: StoreFigures, form: SensitivityForm) -> list[KindRow]:
    """Those that can be tuned come first."""
    rows = [
        KindRow(
            kind=kind,
            label=label,
            waiting=workload.by_kind.get(kind, 0),
            recent=figures.recent_approvals.get(kind, Approval()),
            all_time=figures.approvals.get(kind, Approval()),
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
