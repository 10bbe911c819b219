"""Recall, writes, scanning and endurance, against their targets and beside two peers."""
