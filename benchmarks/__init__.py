"""Measurements. Run one with `.venv/bin/python -m benchmarks.NAME`; docs/measurements.md has the figures."""
