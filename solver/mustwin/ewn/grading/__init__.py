"""Grading players against exact values. Neighbours use `suite`, `grade` and `own_positions`."""
