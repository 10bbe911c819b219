"""Trust and importance: two pure functions of signals and time, which share no input."""
