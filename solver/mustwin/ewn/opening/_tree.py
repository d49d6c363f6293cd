"""The book as a tree with transpositions: backs values up, and says where play is likely to go."""

import functools
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mustwin.ewn.opening._book import Book
from mustwin.ewn.opening._keys import WON, Choices, choices_at

# A move that is worse by so much is taken to be played e times less often.
_USUAL_MISTAKE = 0.004
_NEARLY_ONE = 1 - 2**-53


class Estimate(NamedTuple):
    chance: float
    depth: int


class Tree:
    """Any thread may add to `estimates`. Only one at a time may call `back_up` or `frontier`."""

    def __init__(self, book: Book, starts: dict[int, float]) -> None:
        """`starts` has the likelihood of each position that a game may begin in."""
        self.method, self.seconds, self._starts = book.method, book.seconds, starts
        stored = map(Estimate, book.chances.tolist(), book.depths.tolist())
        self.estimates = dict(zip(book.keys.tolist(), stored, strict=True))
        self.choices = functools.cache(functools.partial(choices_at, book.method.board))
        self._inner: list[int] = []  # The positions in the book, each after its successors.
        self.positions = book.positions

    def missing_after(self, key: int) -> list[int]:
        successors = self.choices(key).successors
        return sorted(s for s in successors if s != WON and s not in self.estimates)

    def back_up(self) -> None:
        inner: dict[int, None] = {}

        def visit(key: int) -> None:
            if key == WON or key in inner or self.missing_after(key):
                return
            choices = self.choices(key)
            for successor in choices.successors:
                visit(successor)
            self.estimates[key], inner[key] = self._backed_up(choices), None

        # Also those that the starts no longer lead to, after a change of the set-up table.
        for key in [*self._starts, *self._expanded_before()]:
            visit(key)
        self._inner, self.positions = list(inner), len(inner)

    def _expanded_before(self) -> list[int]:
        return [key for key, (_, depth) in self.estimates.items() if depth >= self.method.depth]

    def _backed_up(self, choices: Choices) -> Estimate:
        best = [max(map(self._after, successors)) for successors in choices.by_face]
        depths = (self.estimates[key].depth for key in choices.successors if key != WON)
        depth = 1 + min(depths, default=self.method.depth)
        # Rounding must not make a chance certain.
        return Estimate(1.0 if min(best) == 1 else min(sum(best) / 6, _NEARLY_ONE), depth)

    def _after(self, successor: int) -> float:
        if successor == WON or (theirs := self.estimates[successor].chance) == 0:
            return 1.0
        return min(1 - theirs, _NEARLY_ONE)

    def frontier(self) -> list[tuple[float, int]]:
        """The positions just outside the book, likeliest first. Call `back_up` before."""
        likelihoods = defaultdict(float, self._starts)
        for key in reversed(self._inner):
            likelihood = likelihoods.pop(key, 0.0)
            for successors in self.choices(key).by_face:
                weights = [math.exp((self._after(s) - 1) / _USUAL_MISTAKE) for s in successors]
                for successor, weight in zip(successors, weights, strict=True):
                    likelihoods[successor] += likelihood / 6 * weight / sum(weights)
        return sorted(((p, key) for key, p in likelihoods.items() if key != WON), reverse=True)

    def book(self) -> Book:
        rows = sorted(self.estimates.copy().items())
        keys = np.array([key for key, _ in rows], np.int64)
        chances = np.array([estimate.chance for _, estimate in rows], np.float64)
        depths = np.array([estimate.depth for _, estimate in rows], np.uint8)
        return Book(self.method, keys, chances, depths, self.positions, self.seconds)
