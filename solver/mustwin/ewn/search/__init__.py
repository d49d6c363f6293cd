"""Exact solving and search beyond the tables."""
