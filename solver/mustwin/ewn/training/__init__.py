"""For machine learning: labelled positions from games, and environments.

Neighbours use `games`, `observation` and `environments`.
"""
