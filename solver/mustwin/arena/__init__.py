"""Matches between players of any game of two sides. Knows no game."""
