"""The principal line: how a game goes on from an answer, if both sides play their best.

With dice there is no one such line. This one takes the move that the most faces lead to, and among
those the one whose value is nearest the position's. So it is a likely game, with little luck in it.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from mustwin.core.deadline import check_seconds
from mustwin.core.errors import BadInputError
from mustwin.ewn.analysis import Analyser
from mustwin.ewn.answer import Answer, Bounds, MoveValue, best_by_roll
from mustwin.ewn.rules.position import Move, Position, checked_die, is_whole
from mustwin.ewn.search.root import check_depth
from mustwin.ewn.search.solver import DEFAULT_MEMORY, solve
from mustwin.ewn.search.tie_breaks import in_playing_order
from mustwin.ewn.tables.probe.api import Tables, open_tables

_USUAL_DEPTH = 4
_SHARE_OF_THE_TIME_LEFT, _LEAST_SECONDS = 0.3, 0.005
_FINER_THAN_ANY_TABLE = 1e-12

Answerer = Callable[[Position, int | None], Answer]


@dataclass(frozen=True, slots=True)
class LineStep:
    """One ply. `dice` are the rolls on which `move` is the best, or just the roll that was given.

    `value` is the chance that the side to move in `position` has after it. `bounds` and `source`
    are as in an `Answer`.
    """

    position: Position
    dice: tuple[int, ...]
    move: Move
    value: float
    bounds: Bounds | None
    source: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "position": str(self.position),
            "dice": list(self.dice),
            "move": str(self.move),
            "value": self.value,
            "bounds": self.bounds and list(self.bounds),
            "source": self.source,
        }


def principal_line(
    answer: Answer,
    *,
    tables: Tables | None = None,
    dice: Iterable[int] = (),
    plies: int | None = None,
    seconds: float | None = None,
    depth: int | None = None,
    book: bool = True,
    memory: float = DEFAULT_MEMORY,
    jobs: int | None = None,
) -> list[LineStep]:
    """The best moves of both sides on likely rolls, to the end of the game or for so many `plies`.

    `dice` fixes the next rolls, after any that the answer has. An exact answer goes on exactly, and
    an estimate by searches of four plies. `seconds`, for the whole line, or a `depth` has the later
    positions analysed within that limit instead. An answer that was found with tables goes on with
    those of the default folder, unless `tables` are given.
    """
    if not isinstance(answer, Answer):
        raise TypeError(f"Expected an Answer, as from analyse, not {type(answer).__name__}.")
    check_seconds(seconds)
    check_depth(depth)
    low, high = answer.bounds or (0, 0)
    is_exact = answer.source in ("table", "solved")
    if (
        tables is None
        and is_exact
        and (answer.source == "table" or high - low > _FINER_THAN_ANY_TABLE)
    ):
        tables = open_tables()
    searcher = Analyser(
        tables, seconds, depth or (None if seconds else _USUAL_DEPTH), book, memory, jobs
    )
    searcher.prepare(answer.position.size)
    end = time.monotonic() + (seconds or 0)

    def answer_to(position: Position, die: int | None) -> Answer:
        if seconds:  # The early plies matter most, and are the hardest.
            share = _SHARE_OF_THE_TIME_LEFT * (end - time.monotonic())
            searcher.seconds = max(share, _LEAST_SECONDS)
        elif is_exact and depth is None:
            found = solve(position, die, tables=tables, memory=memory, jobs=jobs)
            if found.source != "bounded":
                return found
        return searcher.answer(position, die)

    return line_from(answer, answer_to, dice, plies)


def line_from(
    answer: Answer, answer_to: Answerer, dice: Iterable[int] = (), plies: int | None = None
) -> list[LineStep]:
    """`answer_to` must give each move a value."""
    if plies is not None and not (is_whole(plies) and plies >= 1):
        raise BadInputError(f"plies is a whole number from 1, not {plies!r}.")
    position, rolls = answer.position, [*([answer.die] if answer.die else []), *dice]
    faces = (checked_die(d, position.red_to_move == (ply % 2 == 0)) for ply, d in enumerate(rolls))
    given = dict(enumerate(faces))
    line: list[LineStep] = []
    while not position.winner and len(line) != plies:
        die = given.get(len(line))
        step = None if line else _step_of(answer, die)
        step = step or _step_of(answer_to(position, die), die)
        assert step
        line.append(step)
        position = position.play(step.move)
    return line


def _step_of(answer: Answer, die: int | None) -> LineStep | None:
    """None if the answer does not know the best moves."""
    faces = best_by_roll(in_playing_order(answer) if answer.source == "table" else answer, die)
    if not faces:
        return None

    def likelihood(option: MoveValue) -> tuple[int, float]:
        return len(faces[option]), -abs((option.value or 0) - (answer.value or 0))

    best = max(faces, key=likelihood)
    source = "solved" if answer.source == "bounded" else answer.source
    return LineStep(
        answer.position, tuple(faces[best]), best.move, best.value or 0.0, best.bounds, source
    )
