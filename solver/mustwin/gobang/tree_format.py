"""A tree's file, as plain arrays. docs/gobang-format.md is the specification."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mustwin.core import hdf5
from mustwin.core.errors import DamagedTableError
from mustwin.gobang.rules.board import Line, Rule, Rules, checked_rules

TREE_FORMAT = hdf5.Format("mustwin gobang tree", 1)

RESULTS = UNKNOWN, WIN, NO_WIN = range(3)
RESULT_NAMES = ("unknown", "win", "no-win")

# Instead of a strategy.
NOT_EXAMINED, IN_THE_TREE = 0, -1
AT_ONCE = 1  # Black completes a row with the next stone.
# The words of a strategy's step. Pairs of a reply and its step follow.
MOVE, DEFAULT, PAIRS, FIRST_PAIR = range(4)
FIRST_STEP = 2


class Stored(NamedTuple):
    """Nodes with Black to move come first. `answers` has a row for each of the others."""

    rules: Rules
    seconds: float
    roots: list[Line]
    lines: list[Line]
    results: NDArray[np.uint8]
    moves: list[Line]  # Black's tries. In a won node without a strategy, the first wins.
    strategies: NDArray[np.int32]  # For each of Black's nodes, a strategy that wins it, or 0.
    answers: NDArray[np.int32]
    words: NDArray[np.int32]


_LISTS = ("roots", "lines", "moves")
_ARRAYS = ("results", "strategies", "answers", "words")


def write_tree(path: Path, tree: Stored) -> None:
    datasets = {name: getattr(tree, name) for name in _ARRAYS}
    for name in _LISTS:
        lines = getattr(tree, name)
        datasets[name] = np.array([cell for line in lines for cell in (*line, -1)], np.int16)
    rules = {"board": tree.rules.board, "k": tree.rules.k, "rule": str(tree.rules.rule)}
    hdf5.write_whole(path, TREE_FORMAT, rules | {"seconds": tree.seconds}, datasets)


def read_tree(path: Path) -> Stored:
    content = hdf5.read_whole(path, TREE_FORMAT)
    try:
        rules = checked_rules(content["board"], content["k"], Rule(content["rule"]))
        lists: dict[str, Any] = {name: _lines(content[name], rules) for name in _LISTS}
        tree = Stored(rules, content["seconds"], **lists, **{n: content[n] for n in _ARRAYS})
        _require_shapes(tree)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise DamagedTableError(f"{path} is damaged: its parts do not fit together.") from error
    return tree


def _lines(cells: NDArray[np.int16], rules: Rules) -> list[Line]:
    if ((cells < -1) | (cells >= rules.cells)).any():
        raise ValueError
    listed, ends = cells.tolist(), np.flatnonzero(cells < 0).tolist()
    return [tuple(listed[start + 1 : end]) for start, end in zip([-1, *ends], ends, strict=False)]


def _require_shapes(tree: Stored) -> None:
    black, white = len(tree.moves), len(tree.lines) - len(tree.moves)
    shapes = [array.shape for array in (tree.results, tree.strategies, tree.answers)]
    references = (tree.strategies, tree.answers)
    if (
        shapes != [(black + white,), (black,), (white, tree.rules.cells)]
        or [len(line) % 2 for line in tree.lines] != [0] * black + [1] * white
        or any(array.dtype != np.int32 for array in (*references, tree.words))
        or any(((a < IN_THE_TREE) | (a >= len(tree.words))).any() for a in references)
        or not np.isin(tree.results, RESULTS).all()
        or (tree.words.ndim, tree.words[0]) != (1, len(tree.words))
        or not isinstance(tree.rules.k, int)
        or tree.rules.rule == Rule.RENJU
    ):
        raise ValueError
