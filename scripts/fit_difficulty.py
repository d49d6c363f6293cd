"""Fits the weights of `difficulty` to the visits that the threat search takes on a tree's leaves.

The logarithm of that formula is linear in four counts of windows, so least squares fits it. The
search that is measured is itself steered by the weights in use.
"""

import argparse
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mustwin.core.deadline import Deadline
from mustwin.gobang.proof import SHIPPED_TREE
from mustwin.gobang.rules.board import BLACK, Line
from mustwin.gobang.threats import ordering
from mustwin.gobang.threats.board import ATTACKER, DEFENDER
from mustwin.gobang.threats.searcher import Searcher
from mustwin.gobang.threats.strategy import StrategyStore
from mustwin.gobang.tree_format import FIRST_STEP, Stored, read_tree

LEAST_VISITS = 10  # Easier leaves hardly use the guess.


class Weights(NamedTuple):
    own_three: float
    other_two: float
    other_three: float
    ordinary_lead: float
    slope: float

    def lead(self, counts: np.ndarray) -> np.ndarray:
        return counts @ (1, self.own_three, -self.other_two, -self.other_three)


IN_USE = Weights(*(getattr(ordering, name.upper()) for name in Weights._fields))


def leaves_of(tree: Stored) -> list[Line]:
    """One for each of a node's strategies, or far replies that change nothing would dominate."""
    leaves = []
    for line, answers in zip(tree.lines[len(tree.moves) :], tree.answers, strict=True):
        steps, replies = np.unique(answers, return_index=True)
        leaves += [(*line, reply) for reply in replies[steps >= FIRST_STEP].tolist()]
    return leaves


def measure(tree: Stored, leaves: list[Line], most_visits: int) -> tuple[np.ndarray, np.ndarray]:
    """Of each leaf that is won and not easy: both sides' twos and threes, and the visits."""
    searcher, k = Searcher(tree.rules, StrategyStore()), tree.rules.k
    contents = [side * stones for side in (ATTACKER, DEFENDER) for stones in (k - 3, k - 2)]
    counts, visits = [], []
    for line in leaves:
        searcher.set_up(line, BLACK)
        is_won = searcher.attack(most_visits, Deadline(None)) > 0
        if is_won and searcher.board["visited"] >= LEAST_VISITS:
            counts.append([np.sum(searcher.board["counts"] == content) for content in contents])
            visits.append(searcher.board["visited"])
    return np.array(counts), np.array(visits)


def fit(counts: np.ndarray, visits: np.ndarray) -> Weights:
    """The ordinary lead is the sample's mean, since it only sets the scale."""
    terms = np.column_stack([counts, np.ones(len(counts))])
    own_two, own_three, other_two, other_three, _ = np.linalg.lstsq(terms, np.log(visits))[0]
    weights = Weights(
        own_three / own_two, -other_two / own_two, -other_three / own_two, 0, -own_two
    )
    return weights._replace(ordinary_lead=weights.lead(counts).mean())


def explained(weights: Weights, counts: np.ndarray, visits: np.ndarray) -> float:
    """The share of the variance of log(visits)."""
    logarithms = np.log(visits)
    return 1 - np.var(logarithms + weights.slope * weights.lead(counts)) / np.var(logarithms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tree", type=Path, default=SHIPPED_TREE)
    parser.add_argument("--leaves", type=int, default=2000)
    parser.add_argument("--visits", type=int, default=6000, help="at most, for each leaf")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    tree = read_tree(options.tree)
    leaves = leaves_of(tree)
    leaves = random.Random(options.seed).sample(leaves, min(options.leaves, len(leaves)))
    counts, visits = measure(tree, leaves, options.visits)
    if len(visits) <= len(IN_USE):
        parser.error(f"Only {len(visits)} leaves are of use. Raise --leaves or --visits.")
    print(f"{len(visits)} of {len(leaves)} leaves won in {LEAST_VISITS} to {options.visits} visits")
    both = IN_USE, fit(counts, visits)
    rows = [*zip(Weights._fields, *both, strict=True)]
    rows.append(("explained", *(explained(weights, counts, visits) for weights in both)))
    print(f"{'':14}{'in use':>8}{'fitted':>8}")
    for name, in_use, fitted in rows:
        print(f"{name:14}{in_use:8.2f}{fitted:8.2f}")


if __name__ == "__main__":
    main()
