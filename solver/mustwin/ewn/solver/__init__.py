"""Proven bounds by a backward pass over the likely positions. Neighbours use `narrowing`."""
