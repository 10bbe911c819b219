"""Brings in memories and conversations from our own export, with everything that has happened to them."""

from memoryhub.actions.importing.histories.planting import foresee_histories, plant_histories, withdraw_signals

__all__ = ["foresee_histories", "plant_histories", "withdraw_signals"]
