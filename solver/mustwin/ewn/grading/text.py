"""A grade's figures, as the command and the report write them."""

from typing import Any


def loss_text(grade: dict[str, Any], plus_minus: str = "+-") -> str:
    """In points: hundredths of a win."""
    loss, margin = 100 * grade["loss"], 100 * grade["margin"]
    places = 3 if 0 < loss < 0.1 else 2
    return f"{loss:.{places}f} {plus_minus} {margin:.{places}f}"


def share_text(grade: dict[str, Any], plus_minus: str = "+-") -> str:
    return f"{grade['best_share']:.1%} {plus_minus} {grade['best_share_margin']:.1%}"
