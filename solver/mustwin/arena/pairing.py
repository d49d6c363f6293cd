"""Who plays whom, and how the games of a match follow from its seed."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mustwin.arena.clock import TimeControl
from mustwin.arena.players import Player
from mustwin.arena.referee import Game, Rules, Spectator, referee

# As in the Chinese university contest: one side starts games 1, 4 and 5.
SERIES_FIRST_SEATS = (0, 1, 1, 0, 0, 1, 1)
SERIES_GAMES = len(SERIES_FIRST_SEATS)

Spectators = Sequence[Spectator | None]  # For the seats as entered, and exchanged.


@dataclass(frozen=True)
class Entrant:
    """Each process calls `make` once, before any clock runs, unless there can be `only_one`."""

    name: str
    make: Callable[[], Player]
    only_one: bool = False
    identity: uuid.UUID = field(default_factory=uuid.uuid4)


class Played(NamedTuple):
    pair: int  # Games with the same number here share their start and their dice.
    swapped: bool  # Whether the second entrant had seat 0.
    game: Game

    @property
    def score(self) -> float:
        """The first entrant's."""
        winner = self.game.outcome.winner
        return 0.5 if winner is None else float(winner == self.swapped)


class Conditions(NamedTuple):
    rules: Rules
    seed: str
    control: TimeControl
    exchanges_seats: bool = True

    def paired_game(
        self, players: Sequence[Player], number: int, spectators: Spectators = (None, None)
    ) -> Played:
        """Game 2k + 1 repeats game 2k with the seats exchanged."""
        pair, swapped = divmod(number, 2) if self.exchanges_seats else (number, 0)
        seated, seed = players[:: -1 if swapped else 1], f"{self.seed} {pair}"
        game = referee(self.rules, seated, pair % 2, seed, self.control, spectators[swapped])
        return Played(pair, bool(swapped), game)

    def series(
        self, players: Sequence[Player], spectators: Spectators = (None, None)
    ) -> Iterator[Played]:
        """Best of seven: it ends once a side cannot be caught."""
        lead = 0.0
        for number, first_seat in enumerate(SERIES_FIRST_SEATS):
            if abs(lead) > SERIES_GAMES - number:
                return
            seed = f"{self.seed} series {number}"
            swapped = bool(first_seat) and not self.rules.either_seat_starts
            seated = players[:: -1 if swapped else 1]
            game = referee(self.rules, seated, first_seat, seed, self.control, spectators[swapped])
            played = Played(number, swapped, game)
            lead += 2 * played.score - 1
            yield played


def distinct(names: Sequence[str]) -> list[str]:
    taken: list[str] = []
    for name in names:
        numbered = (name if n == 1 else f"{name} #{n}" for n in range(1, len(names) + 1))
        taken.append(next(candidate for candidate in numbered if candidate not in taken))
    return taken
