"""What needs attention, how the store and its review are going, and the state of the models."""
