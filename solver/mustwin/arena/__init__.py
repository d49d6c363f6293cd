"""Matches and tournaments for any game of two sides. Games use all of it but `workers`."""
