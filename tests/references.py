"""The rows of tests/data, for tests and benchmarks."""

import csv
from pathlib import Path
from typing import NamedTuple

from mustwin.ewn import Position

ROUNDING = 1e-12  # Of the files.


class Reference(NamedTuple):
    position: Position
    value: float
    moves: dict[str, float]

    def error_of(self, answer):
        """The worst error of an answer and its moves, all of which must lie within their bounds."""
        moves = {str(option.move): option for option in answer.moves}
        assert moves.keys() == self.moves.keys()
        pairs = [(answer, self.value), *((moves[move], self.moves[move]) for move in moves)]
        for found, exact in pairs:
            assert found.bounds[0] - ROUNDING <= exact <= found.bounds[1] + ROUNDING, self.position
            assert found.value not in (0, 1) or found.value == exact, self.position
        errors = (abs(found.value - exact) for found, exact in pairs if found.value is not None)
        return max(errors, default=0)

    def loss_of(self, move, die):
        best = max(self.moves[str(other)] for other in self.position.legal_moves(die))
        return best - self.moves[str(move)]


def reference_rows(name):
    with (Path(__file__).parent / "data" / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def references(*names):
    return [
        Reference(
            Position.parse(row["position"]),
            float(row["value"]),
            _moves_of(row["moves"]),
        )
        for name in names
        for row in reference_rows(f"values-{name}.tsv")
    ]


class Played(NamedTuple):
    """A row of from-play.tsv."""

    position: Position
    value: float | None
    cone: float
    moves: dict[str, float]

    loss_of = Reference.loss_of


def played(stones):
    rows = (
        Played(
            Position.parse(row["position"]),
            float(row["value"]) if row["value"] else None,
            float(row["cone"] or "inf"),
            _moves_of(row.get("moves") or ""),
        )
        for row in reference_rows("from-play.tsv")
    )
    return [row for row in rows if 25 - row.position.cells.count(0) == stones]


def _moves_of(text):
    return {move: float(value) for move, value in (each.split("=") for each in text.split())}
