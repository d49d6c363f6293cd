"""Positions, their notation and the rules, plain and compiled. Neighbours use all of it."""
