"""A grade's figures, as the command and the report write them."""

from typing import Any


def loss_text(grade: dict[str, Any], plus_minus: str = "+-") -> str:
    """In points: hundredths of a win."""
    return f"{100 * grade['loss']:.2f} {plus_minus} {100 * grade['margin']:.2f}"


def share_text(grade: dict[str, Any], plus_minus: str = "+-") -> str:
    return f"{grade['best_share']:.1%} {plus_minus} {grade['best_share_margin']:.1%}"
