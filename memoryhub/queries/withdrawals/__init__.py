"""What withdrawing a source would change, and the withdrawals that were made."""

from memoryhub.queries.withdrawals.plans import Effect, Step, WithdrawalPlan, clashing, plan_withdrawal
from memoryhub.queries.withdrawals.records import get_withdrawal, list_withdrawals
from memoryhub.queries.withdrawals.sources import trail_of
from memoryhub.queries.withdrawals.tracing import Cause

__all__ = [
    "Cause",
    "Effect",
    "Step",
    "WithdrawalPlan",
    "clashing",
    "get_withdrawal",
    "list_withdrawals",
    "plan_withdrawal",
    "trail_of",
]
