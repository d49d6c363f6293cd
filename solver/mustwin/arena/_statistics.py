"""Scores with their 95% intervals. The two games of a pair are not independent, so pairs count."""

import math
from collections.abc import Sequence
from typing import NamedTuple

_CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    margin: float


def estimate(pairs: Sequence[Sequence[float]]) -> Estimate:
    """The mean of all games. A pair may lack its second game."""
    from scipy.special import stdtrit  # Slow to import.

    games = sum(map(len, pairs))
    mean = sum(map(sum, pairs)) / games
    if len(pairs) < 2:
        return Estimate(mean, 1.0)
    squares = sum((sum(pair) - mean * len(pair)) ** 2 for pair in pairs)
    if squares < 1e-20:
        # All pairs were alike, which only bounds how often one may differ.
        return Estimate(mean, (1 - (1 - _CONFIDENCE) ** (1 / len(pairs))) * max(mean, 1 - mean))
    spread = math.sqrt(squares * len(pairs) / (len(pairs) - 1)) / games
    return Estimate(mean, min(spread * float(stdtrit(len(pairs) - 1, (1 + _CONFIDENCE) / 2)), 1.0))


def elo(score: float) -> float | None:
    """The rating difference that predicts a score. None where it would be infinite."""
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None
