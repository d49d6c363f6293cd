"""A lower confidence bound on the mean of the draws, by betting against each candidate value.

A gambler stakes a multiple of its wealth on each draw's exceeding the candidate. If the candidate
is the true value the bet is unfavourable, so by Ville's inequality the wealth ever reaches 1 / risk
with a probability of at most `risk`. The bound is the largest candidate at which it has. That holds
for all numbers of draws at once, so a run may stop whenever it likes.
"""

import math
from collections.abc import Sequence

import numpy as np

from mustwin.ewn.sampling.seer import SHIFT

# The wealth is divided among these stakes. One above 1 is borrowed, but never so much that a draw
# as low as any so far would leave a debt. A still lower one might: see docs/intervals.md.
_STAKES = {1 / 16: 0.02, 1 / 4: 0.02, 1: 0.06, 2: 0.1, 4: 0.1, 8: 0.2, 16: 0.25, 32: 0.25}
_STRICT_STAKES = {1 / 16: 0.05, 1 / 4: 0.15, 1: 0.8}
_MORE_STAKE_A_DRAW = 2  # A few draws show too little of the tail to borrow on.
# Later draws look further ahead, so shares of the wealth also sit out the first draws.
_DRAWS_BETWEEN_STARTS, _STARTS_WITH_HALF_THE_WEALTH = 24, 4
_BISECTIONS = 24


def lower_bound(scores: Sequence[float], risk: float, is_strict: bool) -> float:
    shares = _STRICT_STAKES if is_strict else _STAKES
    shifted, numbers = np.array(scores) + SHIFT, np.arange(len(scores))
    wishes = np.minimum.outer(list(shares), 1 + _MORE_STAKE_A_DRAW * numbers)
    lowest_before = np.minimum.accumulate([1 + SHIFT, *shifted])[:-1]
    starts = _STARTS_WITH_HALF_THE_WEALTH + np.arange(len(numbers[::_DRAWS_BETWEEN_STARTS]))
    by_start = _STARTS_WITH_HALF_THE_WEALTH / (starts * (starts + 1))
    log_shares = np.log(np.outer(list(shares.values()), by_start))

    def is_refuted(candidate: float) -> bool:
        with np.errstate(divide="ignore"):  # A debt counts as ruin.
            stakes = np.minimum(wishes, 1 / np.maximum(1 - lowest_before / (candidate + SHIFT), 0))
            gains = np.log(np.maximum(1 + stakes * (shifted / (candidate + SHIFT) - 1), 0))
        since = np.cumsum(gains[:, ::-1], axis=1)[:, ::-1][:, ::_DRAWS_BETWEEN_STARTS]
        return bool(np.logaddexp.reduce(since + log_shares, axis=None) >= -math.log(risk))

    low, high = 0.0, 1.0
    for _ in range(_BISECTIONS if len(scores) else 0):
        middle = (low + high) / 2
        low, high = (middle, high) if is_refuted(middle) else (low, middle)
    return low
