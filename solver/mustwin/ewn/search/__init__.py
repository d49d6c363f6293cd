"""Expectimax. Neighbours use `root`, `engine`, `state`, `tie_breaks`, `estimates`, `evaluation`,
`to_the_end` and `fraction`.
"""
