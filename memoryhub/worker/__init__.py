"""Runs the jobs in the Job table: under Celery for teams, or in a child of `serve` by default."""
