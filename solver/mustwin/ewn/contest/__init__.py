"""A contest's best of seven as its operator enters it, and its file. Neighbours use both."""
