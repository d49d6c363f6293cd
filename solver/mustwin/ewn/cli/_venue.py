"""What `match`, `tournament` and `serve` share: options, entrants, records and interruption."""

import enum
import functools
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from mustwin._core.command import INTERRUPTED, exit_status, print_json
from mustwin._core.deadline import check_seconds, terminating_like_ctrl_c
from mustwin._core.errors import BadInputError, MustwinError, StorageError
from mustwin._core.text import counted, printable
from mustwin.arena._pairing import Conditions, Entrant, distinct
from mustwin.arena._players import Player, PlayerSpec
from mustwin.arena._referee import Game, TimeControl
from mustwin.ewn.cli._answer_text import board_text
from mustwin.ewn.cli._show import Show, is_person
from mustwin.ewn.live._feed import Feed, Person
from mustwin.ewn.players._rules import EwnRules
from mustwin.ewn.records._archive import Archive
from mustwin.ewn.records._record import Ply, Record
from mustwin.ewn.tables._folder import folder_or_default

if TYPE_CHECKING:
    from mustwin.arena._arena import Arena

PLAYERS_HELP = (
    "best, race, classic, uct, greedy, random, human, python:class=my_bot.py:MyBot, "
    "engine:command=... or nanjing:command=...; with options as in best:seconds=0.1."
)


class Setups(enum.StrEnum):
    RANDOM = "random"
    CHOSEN = "chosen"


class Encoding(enum.StrEnum):
    UTF_8 = "utf-8"
    GB18030 = "gb18030"


SetupsOption = Annotated[Setups, Option(help="Whether players may choose their set-ups.")]
NoLuck = Annotated[bool, Option("--no-luck", help="Save the time to measure luck.")]
Records = Annotated[
    Path | None,
    Option(metavar="DIR", help="The folder for game records. [default: ewn-records/DATE-TIME]"),
]
NoRecords = Annotated[bool, Option("--no-records", help="Write no game records.")]
RecordEncoding = Annotated[Encoding, Option(case_sensitive=False, help="Of the records.")]
PlayerOption = Annotated[str, Option(metavar="P", help=PLAYERS_HELP)]


def player_for(
    folder: Path | None, require_tables: bool, spec: str, feed: Feed | None = None
) -> Player:
    from mustwin.ewn._catalogue import make_player

    if feed and is_person(spec):
        return Person(feed)
    if PlayerSpec.parse(spec).name != "best":
        return make_player(spec)
    from mustwin.ewn.tables._tables import notice_if_missing, open_tables

    tables = open_tables(folder)
    if require_tables:
        notice_if_missing(tables, 5, required=True)
    return make_player(spec, tables)


def entrants_for(
    specs: Sequence[str], folder: Path | None, require_tables: bool, feed: Feed | None
) -> list[Entrant]:
    make = functools.partial(player_for, folder_or_default(folder), require_tables, feed=feed)
    return [
        # A client program connects to one fixed port, so only one copy of it can play.
        Entrant(name, functools.partial(make, spec), PlayerSpec.parse(spec).name == "nanjing")
        for name, spec in zip(distinct(specs), specs, strict=True)
    ]


def archive_for(folder: Path | None, no_records: bool, encoding: Encoding) -> Archive | None:
    if no_records and folder:
        raise BadInputError("Give either --records or --no-records.")
    default = Path("ewn-records", f"{datetime.now():%Y-%m-%d-%H-%M-%S}")
    return None if no_records else Archive(folder or default, encoding)


@dataclass
class Venue:
    rules: EwnRules
    control: TimeControl
    seed: int | None
    archive: Archive | None
    show: Show
    most_forfeits_shown: float = 5

    def __post_init__(self) -> None:
        for seconds in self.control:
            check_seconds(seconds)
        self.seed = secrets.randbelow(10**9) if self.seed is None else self.seed
        self._games = self._forfeits = 0
        self._status = 0

    def run(
        self, entrants: Sequence[Entrant], jobs: int, games: int, play: Callable[["Arena"], None]
    ) -> None:
        """`games` is the number expected, for the progress bar."""
        from mustwin._core.progress import progress, say
        from mustwin.arena._arena import Arena

        def on_game(names: Sequence[str], game: Game) -> None:
            self._games += 1
            self._forfeits += game.outcome.is_forfeit
            if self.show.feed:
                self.show.feed.see_game(names, game, _record_of(names, game))
            try:
                if self.archive:
                    self.archive.save(_record_of(names, game))
            except StorageError as error:  # The games matter more than their records.
                if not self._status:
                    say(f"{error} Playing on, though records may be missing.")
                self._status = exit_status(error)
            if game.outcome.is_forfeit and self._forfeits <= self.most_forfeits_shown:
                say(_forfeit_text(self._games, names, game))
            if self._games <= games:
                advance(1)

        conditions = Conditions(self.rules, str(self.seed), self.control)
        try:
            with (
                terminating_like_ctrl_c(),
                Arena(conditions, entrants, jobs, on_game) as arena,
                progress("Playing", games, "games") as advance,
            ):
                arena.on_turn = self.show.on_turn(is_slow=True)
                play(arena)
        except KeyboardInterrupt:
            self._status = INTERRUPTED
            say(f"Interrupted after {counted(self._games, 'game')}.")
        except MustwinError as error:  # The games so far are still reported.
            self._status = exit_status(error)
            say(str(error))
        finally:
            if self.show.feed:
                self.show.feed.close()

    def report(
        self, figures: Callable[[], dict[str, Any]], text: Callable[[Any], str], as_json: bool
    ) -> None:
        if self._games:
            folder = self.archive and str(self.archive.folder)
            report: dict[str, Any] = figures() | {"seed": self.seed, "records": folder}
            if as_json:
                print_json(report)
            else:
                print(text(report) + (f"\n\nThe records are in {folder}." if folder else ""))
            if self.archive and "standings" in report:
                self.archive.save_standings(report["standings"])
        raise Exit(self._status)


def _record_of(names: Sequence[str], game: Game) -> Record:
    plies, outcome = [Ply(turn.roll, turn.move) for turn in game.turns], game.outcome
    note = f"forfeit: {outcome.reason}" if outcome.is_forfeit else ""
    return Record(game.start, plies, names[0], names[1], outcome.winner == 0, note=note)


def _forfeit_text(number: int, names: Sequence[str], game: Game) -> str:
    seat = 0 if game.outcome.winner else 1
    loser = f"{printable(names[seat])} ({('red', 'blue')[seat]})"
    text = f"Game {number}: {loser} forfeits ({game.outcome.reason}). It {game.outcome.detail}."
    if game.last_roll is None:
        return text
    return (
        f"{text}\nThe die was {game.last_roll}, and the board {game.end}:\n{board_text(game.end)}\n"
    )
