"""Grows the book best-first, in passes that each reach lines half as likely as the last."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from mustwin._core.checkpoints import saving_regularly
from mustwin._core.deadline import MustStop
from mustwin._core.jobs import share_out
from mustwin.ewn.opening._book import Book
from mustwin.ewn.opening._method import searcher
from mustwin.ewn.opening._setup_space import Corner, space_of
from mustwin.ewn.opening._setup_table import SetupTable
from mustwin.ewn.opening._tree import Estimate, Tree

_LEAST_POSITIONS_A_JOB = 4  # In a pass, so that few cores wait for its end.
_SHARE_OF_RANDOM_OPPONENTS = 0.5

OnPass = Callable[[int, float], None]  # Takes the positions so far, and the likelihood reached.


def likely_starts(corner: Corner, table: SetupTable) -> dict[int, float]:
    """One side plays the equilibrium, and the other does too or else sets up at random."""
    space, (first, second) = space_of(corner), table.mixes
    anything = np.full(len(first), 1 / len(first))
    with_random = (np.outer(first, anything) + np.outer(anything, second)) / 2
    share = _SHARE_OF_RANDOM_OPPONENTS
    by_pair = share * with_random + (1 - share) * np.outer(first, second)
    by_start = np.bincount(space.start_of.ravel(), by_pair.ravel())
    return {int(space.keys[n]): float(by_start[n]) for n in np.flatnonzero(by_start)}


def grow(
    book: Book,
    starts: dict[int, float],
    path: Path,
    jobs: int,
    must_stop: MustStop,
    on_pass: OnPass,
) -> Book:
    """Keeps `path` up to date, and returns when it must stop or there is nothing left to search."""
    tree, lock = Tree(book, starts), threading.Lock()
    leaf_depth = book.method.depth - 1

    def expand(key: int, must_stop: MustStop) -> None:
        start = time.monotonic()
        with searcher(book.method.board, leaf_depth, must_stop) as search:
            for successor in tree.missing_after(key):
                if successor not in tree.estimates and (chance := search(successor)) is not None:
                    tree.estimates[successor] = Estimate(chance, leaf_depth)
        with lock:
            tree.seconds += time.monotonic() - start

    with saving_regularly(lambda: tree.book().save(path), must_stop) as must_end:
        try:
            tree.back_up()
            while not must_end() and (frontier := tree.frontier()):
                likely = sum(likelihood >= frontier[0][0] / 2 for likelihood, _ in frontier)
                chosen = frontier[: max(likely, _LEAST_POSITIONS_A_JOB * jobs)]
                keys = (key for _, key in chosen)
                share_out(expand, keys, jobs, must_end)
                tree.back_up()
                if not must_stop():
                    on_pass(tree.positions, chosen[-1][0])
        finally:
            tree.back_up()
    return tree.book()
