"""Gobang (gomoku), through the command `gobang`. No Python name here is public."""

__all__: list[str] = []
