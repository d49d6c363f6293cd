"""Games in progress, kept in files: an operator's contest, and matches that are watched."""
