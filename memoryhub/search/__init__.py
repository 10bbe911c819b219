"""Indexes in memory. They rank alike on SQLite and PostgreSQL, and weigh words within the asked scope alone."""
