"""Plays one game by any rules. Seats are 0 and 1."""

import enum
import random
import time
import traceback
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from mustwin._core.text import quoted
from mustwin.arena._players import Limit, Player


class Forfeit(enum.StrEnum):
    ILLEGAL_MOVE = "illegal move"
    TIMEOUT = "timeout"
    CRASH = "crash"


class Outcome(NamedTuple):
    winner: int | None  # None for a draw.
    reason: str
    detail: str = ""

    @property
    def is_forfeit(self) -> bool:
        return isinstance(self.reason, Forfeit)


class Rules(Protocol):
    def start(self, first_seat: int, chance: random.Random) -> Any: ...

    def seat_to_move(self, position: Any) -> int: ...

    def rolls(self, position: Any) -> Sequence[Any]:
        """The equally likely outcomes of chance before a move; just None if there is none."""

    def legal_moves(self, position: Any, roll: Any) -> Sequence[Any]: ...

    def play(self, position: Any, move: Any) -> Any: ...

    def outcome(self, position: Any) -> Outcome | None: ...

    def values(self, position: Any) -> Sequence[float] | None:
        """One fixed evaluator's guess at the mover's score after each roll, to measure luck."""


class TimeControl(NamedTuple):
    move_seconds: float | None = None
    game_seconds: float | None = None


class Turn(NamedTuple):
    seat: int
    roll: Any
    move: Any
    seconds: float
    source: str | None


class Game(NamedTuple):
    start: Any
    turns: list[Turn]
    outcome: Outcome
    luck: float  # Seat 0's. Its expectation is zero, however poor the evaluator.


def referee(
    rules: Rules, players: Sequence[Player], first_seat: int, seed: str, control: TimeControl
) -> Game:
    """The same seed gives each seat the same start and the same rolls, whoever sits there."""
    start = position = rules.start(first_seat, random.Random(f"{seed} start"))
    dice = [random.Random(f"{seed} dice {seat}") for seat in (0, 1)]
    turns, luck, clocks = [], 0.0, [control.game_seconds] * 2
    outcome = _greet(players, seed)
    while outcome is None:
        seat, rolls = rules.seat_to_move(position), rules.rolls(position)
        rolled = dice[seat].randrange(len(rolls))
        if values := rules.values(position):
            luck += (values[rolled] - sum(values) / len(values)) * (-1 if seat else 1)
        clock = clocks[seat]
        turn = _ask(
            rules, players[seat], seat, position, rolls[rolled], Limit(control.move_seconds, clock)
        )
        if isinstance(turn, Outcome):
            outcome = turn
        else:
            turns.append(turn)
            clocks[seat] = None if clock is None else clock - turn.seconds
            position = rules.play(position, turn.move)
            outcome = rules.outcome(position)
    return Game(start, turns, outcome, luck)


def _greet(players: Sequence[Player], seed: str) -> Outcome | None:
    for seat, player in enumerate(players):
        try:
            if new_game := getattr(player, "new_game", None):
                new_game(random.Random(f"{seed} player {seat}").getrandbits(63))
        except (Exception, SystemExit) as error:
            return _crash(seat, error, "before the game")
    return None


def _ask(
    rules: Rules, player: Player, seat: int, position: Any, roll: Any, limit: Limit
) -> Turn | Outcome:
    def where() -> str:
        return f"in '{position}'" + ("" if roll is None else f" with a roll of {roll}")

    start = time.perf_counter()
    try:
        choice = player.choose(position, roll, limit)
    except (Exception, SystemExit) as error:
        return _crash(seat, error, where())
    seconds = time.perf_counter() - start
    if any(allowed is not None and seconds > allowed for allowed in (limit.seconds, limit.clock)):
        return Outcome(1 - seat, Forfeit.TIMEOUT, f"took {seconds:.3f} s {where()}")
    for move in rules.legal_moves(position, roll):
        if (type(choice) is type(move) and choice == move) or (
            type(choice) is str and choice == str(move)
        ):
            return Turn(seat, roll, move, seconds, getattr(player, "source", None))
    return Outcome(1 - seat, Forfeit.ILLEGAL_MOVE, f"played {quoted(str(choice))} {where()}")


def _crash(seat: int, error: BaseException, where: str) -> Outcome:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__} {quoted(str(error), 200)} at {frame.filename}:{frame.lineno}"
    return Outcome(1 - seat, Forfeit.CRASH, f"raised {cause} {where}")
