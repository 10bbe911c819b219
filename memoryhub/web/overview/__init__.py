"""How review is going, and the state of the models."""
