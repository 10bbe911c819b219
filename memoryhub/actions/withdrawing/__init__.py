"""Withdraws what one source wrote, and what came of it."""

from memoryhub.actions.withdrawing.running import run_withdrawal_job, undo_withdrawal, withdraw

__all__ = ["run_withdrawal_job", "undo_withdrawal", "withdraw"]
