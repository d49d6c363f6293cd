"""`evaluate` and `evaluate_moves`, and finished games in any batch."""

import functools

import numpy as np
import pytest
from hypothesis import given, strategies

from mustwin.ewn import (
    BadInputError,
    GameOverError,
    Position,
    evaluate,
    evaluate_moves,
    open_tables,
    sample_games,
)
from mustwin.ewn.search.root import Root, best_horizon, chance_of, move_values
from references import played, references
from support import ONE_V_TWO, START, positions

FINISHED = [
    "...../...../..a../...../....1 b",
    "a..../...../..1../...../..... r",
    "1..../...../...../...../..... b",
]


def arrays(some):
    some = [Position.parse(each) if type(each) is str else each for each in some]
    return np.array([p.to_array() for p in some]), np.array([p.red_to_move for p in some])


@given(positions(), strategies.integers(1, 3))
def test_a_depth_gives_what_the_search_gives(position, depth):
    root = Root(position, None)
    searched = move_values(root, best_horizon(position.size), depth)
    expected = np.full(18, np.nan)
    for move, value in searched.items():
        expected[move.action] = chance_of(value)
    np.testing.assert_allclose(
        evaluate_moves(*arrays([position]), depth).ravel(), expected, atol=1e-9
    )
    (value,) = evaluate(*arrays([position]), depth)
    assert value == pytest.approx(chance_of(root.value(searched)), abs=1e-9)
    assert value not in (0, 1) or value == chance_of(root.value(searched))


def test_estimates_are_near_exact_values_and_nearer_with_depth():
    rows = [row for stones in (6, 7, 8) for row in played(stones) if row.value is not None]
    batch, exact = arrays(row.position for row in rows), np.array([row.value for row in rows])
    shallow, deep = (np.sqrt(np.mean((evaluate(*batch, d) - exact) ** 2)) for d in (0, 3))
    assert deep < shallow < 0.03


def test_the_evaluator_alone_claims_no_certainty():
    for size in (3, 4, 5):
        rows = references("2-to-5-stones", "small-boards")
        rows = [row for row in rows if row.position.size == size]
        values = evaluate(*arrays(row.position for row in rows))
        assert ((values > 0) & (values < 1)).all()
        assert np.corrcoef(values, [row.value for row in rows])[0, 1] > (0.9 if size == 5 else 0.5)


@pytest.mark.parametrize(("depth", "count"), [(0, 40_000), (2, 600)])
def test_a_row_depends_on_neither_its_neighbours_nor_the_threads(coarse_folder, depth, count):
    boards, red_to_move = open_tables(coarse_folder).sample(count, seed=1)
    backwards = evaluate(boards[::-1].astype(np.int64), red_to_move[::-1], depth, jobs=3)
    assert (evaluate(boards, red_to_move, depth) == backwards[::-1]).all()
    assert evaluate(boards[:0], True, depth).shape == (0,)


def test_a_row_does_not_depend_on_earlier_rows_of_its_game():
    game = sample_games(12, "greedy", solve_stones=0, depth=1, seed=1)
    boards, red_to_move = game["boards"], game["red_to_move"]
    singly = [evaluate([board], red, 3)[0] for board, red in zip(boards, red_to_move, strict=True)]
    assert evaluate(boards, red_to_move, 3).tolist() == singly
    assert evaluate(boards[::-1], red_to_move[::-1], 3).tolist() == singly[::-1]


@pytest.fixture(params=["values", "move_values", "evaluate", "evaluate 1", "evaluate 2", "moves"])
def batched(request, coarse_folder):
    tables, (name, *depth) = open_tables(coarse_folder), request.param.split()
    if name == "evaluate":
        return functools.partial(evaluate, depth=int(*depth or "0"))
    return evaluate_moves if name == "moves" else getattr(tables, name)


def test_finished_games_get_nan_when_asked(batched):
    boards, red_to_move = arrays([ONE_V_TWO, *FINISHED, ONE_V_TWO])
    found = batched(boards, red_to_move, missing="nan")
    assert np.isnan(found[1:-1]).all()
    np.testing.assert_array_equal(found[[0, -1]], batched(*arrays([ONE_V_TWO] * 2)))
    with pytest.raises(GameOverError, match=r"Board 1: .*missing='nan'"):
        batched(boards, red_to_move)


@pytest.mark.parametrize("cells", [{1: 1}, {1: 13}, {1: -1}, {1: 2**32}, {0: 8}, {12: 0, 24: 0}])
def test_what_is_no_board_is_refused_even_among_finished_games(batched, cells):
    boards, red_to_move = arrays([FINISHED[0]] * 3)
    boards = boards.astype(np.int64)
    boards[2].flat[list(cells)] = list(cells.values())
    with pytest.raises(BadInputError, match="Board 2: ") as raised:
        batched(boards, red_to_move, missing="nan")
    assert not isinstance(raised.value, GameOverError)


@pytest.mark.parametrize(
    "options", [{"depth": -1}, {"depth": 1.5}, {"missing": "skip"}, {"jobs": 0}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(BadInputError):
        evaluate(*arrays([START]), **options)
