"""Boards, positions and renju, written plainly, and `fouls`. Neighbours use all but `renju`."""
