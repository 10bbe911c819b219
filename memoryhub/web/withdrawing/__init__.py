"""Withdrawing what one source wrote."""
