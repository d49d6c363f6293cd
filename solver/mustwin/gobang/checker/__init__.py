"""Checks a tree's wins. It shares nothing with the prover but the rules and the file format."""
