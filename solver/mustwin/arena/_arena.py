"""One run of matches: it makes the players, keeps them quiet, and lets them go."""

import contextlib
import functools
import logging
import sys
import threading
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from mustwin.arena._pairing import Conditions, Entrant, Played
from mustwin.arena._players import Player
from mustwin.arena._referee import Game, Spectator, Turn, dismiss
from mustwin.arena._report import Tally
from mustwin.arena._workers import play_on_workers

_log = logging.getLogger("mustwin")

OnGame = Callable[[Sequence[str], Game], None]  # Takes the names by seat.
OnTurn = Callable[[Sequence[str], Turn | None, Any], None]  # Those, and what a `Spectator` sees.


class Arena:
    """Matches between different entrants may be played on several threads at once."""

    def __init__(
        self, conditions: Conditions, entrants: Sequence[Entrant], jobs: int, on_game: OnGame
    ) -> None:
        self.entrants = entrants
        self.on_turn: OnTurn | None = None  # Games that are watched stay in this process.
        self._conditions, self._jobs, self._on_game = conditions, jobs, on_game
        self._players: dict[uuid.UUID, Player] = {}
        self._warned: set[str] = set()
        self._reporting, self._is_over = threading.Lock(), False

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            # What a user's player prints must not mix with the results.
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))
            _log.addFilter(self._is_new)
            stack.callback(_log.removeFilter, self._is_new)
            # Here first, so that a bad player is refused at once, and code is compiled only once.
            for entrant in self.entrants:
                player = self._players[entrant.identity] = entrant.make()
                stack.callback(dismiss, player, "close")
            self._leave = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._reporting:
            self._is_over = True
        self._leave.close()

    def match(self, pair: Sequence[Entrant], games: int, tally: Tally, label: str = "") -> None:
        """Plays paired games, until all are done or the tally's test has decided."""
        conditions, workers = self._conditions_for(label), min(self._jobs, (games + 1) // 2)
        if workers > 1 and not self.on_turn and not any(entrant.only_one for entrant in pair):
            played = play_on_workers(conditions, pair, games, self._jobs)
        else:
            players = self._players_of(pair)
            spectators = [
                self._spectator_of(pair[::way])
                for way in (1, -1 if conditions.exchanges_seats else 1)
            ]
            played = (conditions.paired_game(players, n, spectators[n % 2]) for n in range(games))
        with contextlib.closing(played):
            self._report(pair, played, tally)

    def series(self, pair: Sequence[Entrant], tally: Tally, label: str = "") -> None:
        """Plays a best of seven."""
        played = self._conditions_for(label).series(
            self._players_of(pair), self._spectator_of(pair)
        )
        self._report(pair, played, tally)

    def _report(self, pair: Sequence[Entrant], games: Iterable[Played], tally: Tally) -> None:
        for played in games:
            with self._reporting:
                if self._is_over:  # This thread's game was cut short by an interruption.
                    return
                tally.add(played)
                self._on_game([e.name for e in pair[:: -1 if played.swapped else 1]], played.game)
            if tally.sprt and tally.sprt.accepted is not None and tally.games % 2 == 0:
                return

    def _spectator_of(self, seated: Sequence[Entrant]) -> Spectator | None:
        return self.on_turn and functools.partial(self.on_turn, [each.name for each in seated])

    def _conditions_for(self, label: str) -> Conditions:
        return self._conditions._replace(seed=self._conditions.seed + label)

    def _players_of(self, pair: Sequence[Entrant]) -> list[Player]:
        return [self._players[entrant.identity] for entrant in pair]

    def _is_new(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._warned
        self._warned.add(record.getMessage())
        return is_new
