"""Scores with their 95% intervals. The two games of a pair are not independent, so pairs count."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

_CONFIDENCE = 0.95
_DECISIVE = math.log(_CONFIDENCE / (1 - _CONFIDENCE))
_LEAST_PAIRS = 20  # With fewer, the variance is too uncertain for the normal approximation.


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


class Sprt:
    """A sequential test of an Elo difference of `elo0` against `elo1`, with 5% errors."""

    def __init__(self, elo0: float, elo1: float) -> None:
        self._elos = elo0, elo1
        self._scores = [1 / (1 + 10 ** (-difference / 400)) for difference in self._elos]
        self._pairs, self._sum, self._squares = 0, 0.0, 0.0

    def add(self, pair_score: float) -> None:
        self._pairs += 1
        self._sum += pair_score
        self._squares += pair_score**2

    @property
    def log_likelihood_ratio(self) -> float:
        if self._pairs < 2:
            return 0.0
        (low, high), mean = self._scores, self._sum / self._pairs
        # Pairs that are all alike so far may yet differ, about once in as many.
        variance = max(self._squares / self._pairs - mean**2, 1 / self._pairs**2)
        return self._pairs * (high - low) * (2 * mean - low - high) / (2 * variance)

    @property
    def accepted(self) -> float | None:
        ratio = self.log_likelihood_ratio
        is_decided = self._pairs >= _LEAST_PAIRS and abs(ratio) >= _DECISIVE
        return self._elos[ratio > 0] if is_decided else None

    def to_dict(self) -> dict[str, Any]:
        elo0, elo1 = self._elos
        return {
            "elo0": elo0,
            "elo1": elo1,
            "llr": self.log_likelihood_ratio,
            "accepted": self.accepted,
        }
