"""What every game's `match` and `tournament` share: options, records, interruption, the report."""

import abc
import functools
import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from mustwin.arena.archive import Archive, RecordFile
from mustwin.arena.clock import TimeControl
from mustwin.arena.pairing import SERIES_GAMES, Conditions, Entrant
from mustwin.arena.referee import Game, Rules, Turn
from mustwin.arena.report import Report, match_text, tournament_text
from mustwin.arena.statistics import Sprt, Tally
from mustwin.core.cli import INTERRUPTED, Jobs, Json, Seed, exit_status, print_json
from mustwin.core.deadline import check_seconds, terminating_like_ctrl_c
from mustwin.core.errors import BadInputError, MustwinError, StorageError
from mustwin.core.progress import progress, say
from mustwin.core.text import counted, quoted
from mustwin.core.threads import all_cores

if TYPE_CHECKING:
    from mustwin.arena.runner import OnTurn, Runner

MOST_GAMES, MOST_ENTRANTS = 10_000_000, 256

Games = Annotated[
    int, Option(min=1, max=MOST_GAMES, metavar="N", help="Games for each pair of players.")
]
MoveSeconds = Annotated[float | None, Option(metavar="S", help="A slower move forfeits the game.")]
GameSeconds = Annotated[float | None, Option(metavar="S", help="Each side's clock for a game.")]
SprtOption = Annotated[
    str | None,
    Option(metavar="ELO0,ELO1", help="Stop once one of two Elo differences is accepted."),
]
Knockout = Annotated[
    int, Option(min=0, metavar="N", help="Then the top N play ties of best of seven.")
]


@dataclass(kw_only=True)
class MatchCommand(abc.ABC):
    """The fields are options. A game's subclass adds its own, and sets the members below them.

    `match` and `tournament` print their report, also after an interruption, and exit.
    """

    move_seconds: MoveSeconds = None
    game_seconds: GameSeconds = None
    seed: Seed = None
    jobs: Jobs = None
    as_json: Json = False

    def __post_init__(self) -> None:
        check_seconds(self.move_seconds)
        check_seconds(self.game_seconds)
        self.seed = secrets.randbelow(10**9) if self.seed is None else self.seed
        self._games = self._status = 0
        self.rules: Rules
        self.archive: Archive | None = None
        self.is_watched = False  # Whether to show each turn even without a pause.
        self.pause = 0.0
        self.exchanges_seats = self.shows_progress = True
        self.forfeits_to_explain: float = 5

    @abc.abstractmethod
    def record_of(self, names: Sequence[str], game: Game) -> RecordFile: ...

    @abc.abstractmethod
    def show_turn(self, names: Sequence[str], turn: Turn | None, after: Any, pause: float) -> None:
        """`turn` is None at the start."""

    @abc.abstractmethod
    def show_game(
        self, runner: "Runner", number: int, names: Sequence[str], game: Game
    ) -> None: ...

    def should_explain(self, game: Game) -> bool:
        self.forfeits_to_explain -= game.outcome.is_forfeit
        return game.outcome.is_forfeit and self.forfeits_to_explain >= 0

    def match(self, pair: Sequence[Entrant], games: int | None, sprt: Sprt | None = None) -> None:
        """With None for `games`, it is a best of seven."""
        tally = Tally([each.name for each in pair], self.rules.measures_luck, sprt)
        if games is None:
            self._run(pair, SERIES_GAMES, lambda runner: runner.series(pair, tally))
        else:
            self._run(pair, games, lambda runner: runner.match(pair, games, tally))
        self._report(tally.to_dict, match_text)

    def tournament(
        self, entrants: Sequence[Entrant], games: int, knockout: int, at_once: bool = False
    ) -> None:
        """With `at_once`, a round robin that leads to a knockout is not slowed for spectators."""
        from mustwin.arena.tournament import Tournament

        top, held = min(knockout, len(entrants)), []

        def play(runner: "Runner") -> None:
            is_slow = bool(self.pause) and not (at_once and top >= 2)
            held.append(Tournament(runner, self.rules.measures_luck, at_once and not is_slow))
            runner.on_turn = self._on_turn(is_slow)
            held[0].round_robin(games)
            if top >= 2:
                runner.on_turn = self._on_turn(is_slow=True)
                held[0].knockout(top)

        self._run(entrants, math.comb(len(entrants), 2) * games, play)
        self._report(lambda: held[0].to_dict(), tournament_text)

    def _on_turn(self, is_slow: bool) -> "OnTurn | None":
        pause = self.pause * is_slow
        return functools.partial(self.show_turn, pause=pause) if self.is_watched or pause else None

    def _run(
        self, entrants: Sequence[Entrant], games: int, play: Callable[["Runner"], None]
    ) -> None:
        """`games` is the number expected, for the progress bar."""
        from mustwin.arena.runner import Runner

        def on_game(names: Sequence[str], game: Game) -> None:
            self._games += 1
            try:
                if self.archive:
                    self.archive.save(self.record_of(names, game))
            except StorageError as error:  # The games matter more than their records.
                if not self._status:
                    say(f"{error} Playing on, though records may be missing.")
                self._status = exit_status(error)
            self.show_game(runner, self._games, names, game)
            if self._games <= games:
                advance(1)

        jobs = self.jobs or all_cores()
        control = TimeControl(self.move_seconds, self.game_seconds)
        conditions = Conditions(self.rules, str(self.seed), control, self.exchanges_seats)
        try:
            with (
                terminating_like_ctrl_c(),
                Runner(conditions, entrants, jobs, on_game, bool(self.archive)) as runner,
                progress("Playing", games * self.shows_progress, "games") as advance,
            ):
                runner.on_turn = self._on_turn(is_slow=True)
                play(runner)
        except KeyboardInterrupt:
            self._status = INTERRUPTED
            say(f"Interrupted after {counted(self._games, 'game')}.")
        except MustwinError as error:  # The games so far are still reported.
            self._status = exit_status(error)
            say(str(error))

    def _report(self, figures: Callable[[], Report], text: Callable[[Report], str]) -> None:
        if self._games:
            folder = self.archive and str(self.archive.folder)
            report: Report = figures() | {"seed": self.seed, "records": folder}
            if self.as_json:
                print_json(report)
            else:
                print(text(report) + (f"\n\nThe records are in {folder}." if folder else ""))
            if self.archive and "standings" in report:
                self.archive.save_standings(report["standings"])
        raise Exit(self._status)


def check_entrants(players: Sequence[str]) -> None:
    if not 2 <= len(players) <= MOST_ENTRANTS:
        raise BadInputError(f"A tournament has 2 to {MOST_ENTRANTS} players.")


def read_sprt(text: str | None) -> Sprt | None:
    if text is None:
        return None
    try:
        elo0, elo1 = map(float, text.split(","))
        if not -2000 <= elo0 < elo1 <= 2000:
            raise ValueError
    except ValueError:
        raise BadInputError(
            f"--sprt takes a smaller and a larger Elo difference, as in 0,10, not {quoted(text)}."
        ) from None
    return Sprt(elo0, elo1)
