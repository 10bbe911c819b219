from memoryhub.actions.importing.verdicts import SAMPLE_CHARACTERS, Verdict
from memoryhub.models import Conversation, Memory
from memoryhub.models.base import digest_of
from memoryhub.queries.imports import Outcome, Sample
from memoryhub.vocabulary import Status, Tier


def planted(
    place: str, row: Memory | Conversation, *, before: int, after: int, text: str, held: bool = False
) -> Verdict:
    """The row is as the import leaves it, or would."""
    outcome = Outcome.UPDATED if before else Outcome.CREATED
    shown: dict[str, object] = {"place": place, "outcome": outcome, "user_id": row.user_id, "agent_id": row.agent_id}
    if isinstance(row, Memory):
        shown |= {"tier": row.tier, "kind": row.kind, "status": row.current_status, "observed_at": row.observed_at}
    else:
        shown |= {"tier": Tier.ARCHIVE, "observed_at": row.started_at}
    return Verdict(
        place=place,
        outcome=outcome,
        sample=Sample.model_validate(shown | {"text": text[:SAMPLE_CHARACTERS]}),
        held=held or shown.get("status") == Status.PENDING,
        key=digest_of("memoryhub", str(row.id)),
        changed_at=row.updated_at if isinstance(row, Memory) else None,
        item_id=row.id,
        archive=isinstance(row, Conversation),
        before=before,
        after=after,
    )
