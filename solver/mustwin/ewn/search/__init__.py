"""Expectimax and the exact solvers. Neighbours use `solver`, `root`, `engine`, `state`,
`tie_breaks`, `estimates`, `evaluation` and `cone`.
"""
