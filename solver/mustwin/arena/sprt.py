"""A sequential test of one Elo difference against another, which errs at most 5% of the time.

It is a test by betting (Waudby-Smith and Ramdas, 2024). For each hypothesis a capital of 1 is bet,
pair after pair, that the score lies on the other one's side of it. If the hypothesis holds, no bet
gains on average, so by Ville's inequality the capital ever reaches 20 with a chance of at most 5%.

That needs only bounds on a pair's score. The variance just sizes the bets, so a forfeit that is too
rare to have shown in it does no harm.
"""

import math
from typing import Any

from mustwin.arena.referee import MOST_LUCK

_DECISIVE = math.log(1 / 0.05)
_MOST_AT_STAKE = 0.9  # The share of a capital that the worst possible pair may cost.
_FIRST_VARIANCE = 0.125  # That of two independent games. It counts as one pair.


class Sprt:
    def __init__(self, elo0: float, elo1: float, has_luck: bool) -> None:
        """With `has_luck`, scores have had their luck subtracted, so may lie outside 0 to 1."""
        self.accepted: float | None = None
        self._elos = elo0, elo1
        self._scores = [1 / (1 + 10 ** (-difference / 400)) for difference in self._elos]
        self._overhang = MOST_LUCK * has_luck
        self._log_capitals = [0.0, 0.0]  # Against each hypothesis.
        self._pairs, self._mean, self._squares = 1, sum(self._scores) / 2, _FIRST_VARIANCE

    def add(self, pair_score: float) -> None:
        """Pairs come in an order that does not depend on their results. A verdict is final."""
        if self.accepted is not None:
            return
        low, high = self._scores
        # Kelly's bet, were the other hypothesis true.
        bet = (high - low) / (self._squares / self._pairs + (high - low) ** 2)
        gains, worst_losses = (pair_score - low, high - pair_score), (low, 1 - high)
        for side, (gain, loss) in enumerate(zip(gains, worst_losses, strict=True)):
            most = _MOST_AT_STAKE / (loss + self._overhang)
            self._log_capitals[side] += math.log1p(min(bet, most) * gain)
        self._pairs += 1
        self._squares += (pair_score - self._mean) ** 2
        self._mean += (pair_score - self._mean) / self._pairs
        if abs(self.evidence) >= _DECISIVE:
            self.accepted = self._elos[self.evidence > 0]

    @property
    def evidence(self) -> float:
        """The logarithm of the larger capital, if that has grown: positive if it favours `elo1`."""
        against_low, against_high = (max(each, 0.0) for each in self._log_capitals)
        return against_low if against_low >= against_high else -against_high

    def to_dict(self) -> dict[str, Any]:
        elo0, elo1 = self._elos
        return {"elo0": elo0, "elo1": elo1, "llr": self.evidence, "accepted": self.accepted}
