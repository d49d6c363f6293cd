"""Checks a tree's wins, sharing only the rules and the format with the prover. Use `claims`."""
