"""Expectimax and the exact solver. Neighbours use `solver`, `root`, `engine`, `state`,
`tie_breaks` and `evaluation`.
"""
