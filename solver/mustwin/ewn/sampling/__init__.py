"""Sampled intervals, as docs/intervals.md derives them. Neighbours use `draws` and `interval`."""
