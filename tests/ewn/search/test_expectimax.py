"""The compiled search against a plain one without pruning or memory."""

import numpy as np
import pytest
from hypothesis import given, strategies

from mustwin.ewn import Position
from mustwin.ewn.search.engine import Engine
from mustwin.ewn.search.evaluation.network import Scratch, evaluate_all, shipped_network
from mustwin.ewn.search.evaluation.race import race_table
from mustwin.ewn.search.root import sides_of
from mustwin.ewn.search.state import CERTAIN, CLASSIC, NETWORK, RACE
from mustwin.ewn.tables.probe.for_search import no_tables
from references import references
from support import START, positions


def searched(position, horizon, depth, alpha=0, beta=CERTAIN, buckets=1 << 12):
    engine = Engine(buckets)
    engine.start(no_tables(position.size), horizon)
    return engine.advance(sides_of(position), depth, alpha, beta, nodes=10**9)


def unpruned(position, horizon, depth):
    leaves = Engine(16)
    leaves.start(no_tables(position.size), horizon)

    def value(position, depth):
        if position.winner:
            return 0
        if depth == 0:
            return leaves.advance(sides_of(position), 0)[0]
        after = {m: CERTAIN - value(position.play(m), depth - 1) for m in position.legal_moves()}
        total = sum(max(map(after.get, position.legal_moves(die))) for die in range(1, 7))
        return (
            total // 6 if total in (0, 6 * CERTAIN) else min(max((total + 3) // 6, 1), CERTAIN - 1)
        )

    return value(position, depth)


@given(
    position=positions(sizes=(5,), most_stones=8),
    horizon=strategies.sampled_from([NETWORK, RACE, CLASSIC]),
    depth=strategies.integers(1, 3),
    window=strategies.sets(strategies.integers(0, 20), min_size=2, max_size=2),
    buckets=strategies.sampled_from([1, 1 << 12]),
)
def test_pruning_changes_no_value(position, horizon, depth, window, buckets):
    exact = unpruned(position, horizon, depth)
    assert searched(position, horizon, depth, buckets=buckets) == (exact, exact)
    alpha, beta = (CERTAIN // 20 * end for end in sorted(window))
    low, high = searched(position, horizon, depth, alpha, beta, buckets)
    assert low <= exact <= high
    assert low == high or high <= alpha or low >= beta


@pytest.mark.parametrize("horizon", [NETWORK, RACE])
def test_pruning_changes_no_deeper_value(horizon):
    for row in references("6-stones")[1:4]:
        assert searched(row.position, horizon, 4)[0] == unpruned(row.position, horizon, 4)


def test_slices_add_up_to_the_whole_search():
    position, engine = Position.parse(START), Engine(1 << 14)
    engine.start(no_tables(5), NETWORK)
    low, high, slices = 0, CERTAIN, 0
    while low < high:
        (low, high), slices = engine.advance(sides_of(position), 4, nodes=50), slices + 1
    assert slices > 10
    assert (low, high) == searched(position, NETWORK, 4)


def test_the_race_table_counts_moves():
    # Red needs two moves. Blue needs one if it rolls a 1, and else at least two.
    position = Position.parse("...../.a.../..1../...../....b r")
    assert searched(position, RACE, 0)[0] / CERTAIN == pytest.approx(5 / 6)


def test_the_shipped_network_is_close_to_exact_values():
    rows = references("midgame")
    sides, chances = np.array([sides_of(row.position) for row in rows]), np.empty(len(rows))
    evaluate_all(shipped_network(), race_table(5), Scratch.zeros(1), sides, chances)
    assert np.sqrt(np.mean((chances - [row.value for row in rows]) ** 2)) <= 0.023
