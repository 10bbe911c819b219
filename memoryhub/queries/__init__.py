"""Every read that a door needs. Nothing here writes."""
