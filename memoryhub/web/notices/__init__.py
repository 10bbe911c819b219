"""What reviewers should know, shown above every page until it is dismissed."""
