"""A game so far, by the rules written plainly."""

from dataclasses import dataclass
from functools import cached_property

from mustwin.core.errors import BadInputError, GameOverError
from mustwin.gobang.rules.board import (
    BLACK,
    COLOUR_NAMES,
    COLUMN_NAMES,
    DIRECTIONS,
    PASS,
    WHITE,
    Line,
    Rule,
    Rules,
    windows_through,
)
from mustwin.gobang.rules.renju import foul, run_length


@dataclass(frozen=True)
class Position:
    rules: Rules
    line: Line = ()

    @classmethod
    def set_up(cls, rules: Rules, line: Line) -> "Position":
        """Unlike `play`, it overlooks fouls on the way, as a puzzle's stones come in any order."""
        position, seen = cls(rules, line), set()
        for number, cell in enumerate(line, 1):
            if cell in seen and cell != PASS:
                raise BadInputError(f"Move {number} is illegal: {rules.name(cell)} is taken.")
            seen.add(cell)
        before = cls(rules, line[:-1]) if position._ends_in_row() else position
        for colour, own in enumerate(before.stones):
            if any(before.completes_row(cell, colour) for cell in own):
                raise GameOverError(f"The game is over: {COLOUR_NAMES[colour]} has already won.")
        return position

    @property
    def mover(self) -> int:
        return len(self.line) % 2

    @cached_property
    def stones(self) -> tuple[frozenset[int], frozenset[int]]:
        return frozenset(self.line[::2]) - {PASS}, frozenset(self.line[1::2]) - {PASS}

    def completes_row(self, cell: int, colour: int) -> bool:
        rules, own = self.rules, self.stones[colour]
        lengths = [run_length(rules, own, cell, direction) for direction in DIRECTIONS]
        return rules.k in lengths if rules.needs_exactly_k(colour) else max(lengths) >= rules.k

    def five(self, colour: int, beside: int | None = None) -> int | None:
        """An empty cell that would complete that side's row, if need be one `beside` this stone."""
        own, through = self.stones[colour], windows_through(self.rules)
        for stone in sorted(own) if beside is None else [beside]:
            for window in through[stone]:
                if len(gaps := window - own) == 1 and not gaps & self.stones[1 - colour]:
                    (gap,) = gaps
                    if self.completes_row(gap, colour):
                        return gap
        return None

    @cached_property
    def winner(self) -> int | None:
        if self._ends_in_row():
            return 1 - self.mover
        return WHITE if self.must_foul else None

    def _ends_in_row(self) -> bool:
        cell = self.line[-1] if self.line else PASS
        return cell != PASS and self.completes_row(cell, 1 - self.mover)

    @cached_property
    def must_foul(self) -> bool:
        """Whether Black has lost because each empty cell is a foul. A full board is a draw."""
        if not self._is_restricted or self._ends_in_row():
            return False
        black, white = self.stones
        empty = set(range(self.rules.cells)) - black - white
        return bool(empty) and all(foul(self.rules, black, white, cell) for cell in empty)

    @property
    def _is_restricted(self) -> bool:
        return self.rules.rule == Rule.RENJU and self.mover == BLACK

    @property
    def is_over(self) -> bool:
        return self.winner is not None or not any(map(self.allows, range(self.rules.cells)))

    def objection(self, cell: int) -> str | None:
        """The rule that a move breaks."""
        black, white = self.stones
        if self.winner is not None:
            return f"{COLOUR_NAMES[self.winner]} has already won"
        if cell == PASS:
            return "nobody may pass in a game"
        if cell in black or cell in white:
            return f"{self.rules.name(cell)} is taken"
        fault = foul(self.rules, black, white, cell) if self._is_restricted else None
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
            position = position.after(cell)
        return position

    def after(self, cell: int) -> "Position":
        """For a move that is known to be legal."""
        return Position(self.rules, (*self.line, cell))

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

    def numbered(self, moves: Line) -> str:
        """The board with further moves by their numbers, as in X1 and O2."""
        rules = self.rules
        marks = {cell: "XO"[colour] for colour, own in enumerate(self.stones) for cell in own}
        marks |= {cell: f"{'XO'[(self.mover + n) % 2]}{n + 1}" for n, cell in enumerate(moves)}
        width = max(map(len, [".", *marks.values()]))
        rows = [
            (str(row + 1), [marks.get(row * rules.columns + x, ".") for x in range(rules.columns)])
            for row in reversed(range(rules.rows))
        ]
        return "\n".join(
            f"{label:>2} {' '.join(mark.ljust(width) for mark in row)}".rstrip()
            for label, row in [*rows, ("", COLUMN_NAMES[: rules.columns])]
        )
