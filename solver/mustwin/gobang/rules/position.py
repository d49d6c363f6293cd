"""A game so far, by the rules written plainly."""

from dataclasses import dataclass
from functools import cached_property

from mustwin.core.errors import BadInputError, GameOverError
from mustwin.gobang.rules.board import (
    BLACK,
    COLOUR_NAMES,
    COLUMN_NAMES,
    DIRECTIONS,
    Line,
    Rule,
    Rules,
)
from mustwin.gobang.rules.renju import foul, run_length


@dataclass(frozen=True)
class Position:
    rules: Rules
    line: Line = ()

    @property
    def mover(self) -> int:
        return len(self.line) % 2

    @cached_property
    def stones(self) -> tuple[frozenset[int], frozenset[int]]:
        return frozenset(self.line[::2]), frozenset(self.line[1::2])

    def completes_row(self, cell: int, colour: int) -> bool:
        rules, own = self.rules, self.stones[colour]
        lengths = [run_length(rules, own, cell, direction) for direction in DIRECTIONS]
        return rules.k in lengths if rules.needs_exactly_k(colour) else max(lengths) >= rules.k

    @cached_property
    def winner(self) -> int | None:
        last = 1 - self.mover
        return last if self.line and self.completes_row(self.line[-1], last) else None

    @property
    def is_over(self) -> bool:
        return self.winner is not None or not any(map(self.allows, range(self.rules.cells)))

    def objection(self, cell: int) -> str | None:
        """The rule that a move breaks."""
        black, white = self.stones
        if self.winner is not None:
            return f"{COLOUR_NAMES[self.winner]} has already won"
        if cell in black or cell in white:
            return f"{self.rules.name(cell)} is taken"
        is_restricted = self.rules.rule == Rule.RENJU and self.mover == BLACK
        fault = foul(self.rules, black, white, cell) if is_restricted else None
        return fault and f"{self.rules.name(cell)} makes {fault}, which renju forbids Black"

    def allows(self, cell: int) -> bool:
        return self.objection(cell) is None

    @cached_property
    def legal_moves(self) -> list[int]:
        return list(filter(self.allows, range(self.rules.cells)))

    def play(self, *cells: int) -> "Position":
        position = self
        for cell in cells:
            if rule := position.objection(cell):
                raise BadInputError(f"Move {len(position.line) + 1} is illegal: {rule}.")
            position = Position(self.rules, (*position.line, cell))
        return position

    def require_unfinished(self) -> None:
        if self.is_over:
            ending = "a draw" if self.winner is None else f"{COLOUR_NAMES[self.winner]} has won"
            raise GameOverError(f"The game is over: {ending}.")

    def __str__(self) -> str:
        """Black is X and White O. Brackets mark the last move."""
        rules, (black, white) = self.rules, self.stones
        rows = []
        for row in reversed(range(rules.rows)):
            cells = range(row * rules.columns, (row + 1) * rules.columns)
            text = "".join(f" {'X' if c in black else 'O' if c in white else '.'}" for c in cells)
            if self.line and self.line[-1] in cells:
                at = 2 * cells.index(self.line[-1])
                text = f"{text[:at]}[{text[at + 1]}]{text[at + 3 :]}"
            rows.append(f"{row + 1:2}{text}")
        return "\n".join([*rows, "   " + " ".join(COLUMN_NAMES[: rules.columns])])
