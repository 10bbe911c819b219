"""Each agent's identity and drift."""
