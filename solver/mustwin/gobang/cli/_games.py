"""`gobang match`, `gobang play` and `gobang engine`."""

import contextlib
import functools
import itertools
import secrets
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from mustwin._core.command import INTERRUPTED, Jobs, Json, Seed, print_json
from mustwin._core.deadline import check_seconds, terminating_like_ctrl_c
from mustwin._core.errors import BadInputError, MustwinError
from mustwin._core.files import create_new, storage_errors
from mustwin._core.text import printable
from mustwin.arena._options import Games, GameSeconds, MoveSeconds
from mustwin.arena._pairing import Conditions, Entrant, distinct
from mustwin.arena._players import Limit, PlayerSpec
from mustwin.arena._referee import ForfeitError, Game, TimeControl, Turn, dismiss
from mustwin.arena._report import Tally
from mustwin.arena._report_text import match_text
from mustwin.gobang._catalogue import make_player
from mustwin.gobang._position import Position
from mustwin.gobang._psq import psq_text
from mustwin.gobang._rules import BLACK, COLOUR_NAMES, WHITE, Rules
from mustwin.gobang.cli import _options
from mustwin.gobang.cli._options import position_after, rules_from
from mustwin.gobang.players._arena_rules import GobangRules

_USUAL_RANDOM_MOVES = 2
_MOST_FORFEITS_SHOWN = 5
_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def match(
    a: Annotated[str, Argument(help="The player whose score is reported.")],
    b: Annotated[str, Argument(help=f"Its opponent. Players are {_options.PLAYERS_HELP}")],
    games: Games = 10,
    opening: Annotated[str | None, Option(metavar="MOVES", help="Each game begins so.")] = None,
    random_moves: Annotated[
        int | None,
        Option(
            min=0,
            max=400,
            metavar="N",
            help="Then near the centre. [default: 2, or 0 after --opening]",
        ),
    ] = None,
    as_black: Annotated[bool, Option("--as-black", help="A is Black in every game.")] = False,
    board: _options.Board = None,
    k: _options.K = None,
    rule: _options.RuleOption = None,
    move_seconds: MoveSeconds = None,
    game_seconds: GameSeconds = None,
    watch: Annotated[bool, Option("--watch", help="Show the board after each move.")] = False,
    delay: Annotated[float, Option(min=0, max=3600, metavar="S", help="With --watch.")] = 0.3,
    records: Annotated[Path | None, Option(metavar="DIR", help="Save .psq records there.")] = None,
    seed: Seed = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Play pairs of games from the same opening, with the colours exchanged."""
    from mustwin._core.jobs import all_cores
    from mustwin._core.progress import progress, say
    from mustwin.arena._arena import Arena

    start = position_after(rules_from(board, k, rule), [opening or ""])
    start.require_unfinished()
    for seconds in (move_seconds, game_seconds):
        check_seconds(seconds)
    names, status = distinct([a, b]), 0
    pair = [_entrant(name, spec, start.rules) for name, spec in zip(names, (a, b), strict=True)]
    if random_moves is None:
        random_moves = _USUAL_RANDOM_MOVES * (opening is None)
    seed, tally = secrets.randbelow(10**9) if seed is None else seed, Tally(names, has_luck=False)
    control, forfeits = TimeControl(move_seconds, game_seconds), itertools.count()
    conditions = Conditions(GobangRules(start, random_moves), str(seed), control, not as_black)
    numbers = itertools.count(1)
    if records:
        with storage_errors("keep records in", records):
            records.mkdir(parents=True, exist_ok=True)

    def on_game(seated: Sequence[str], game: Game) -> None:
        if watch or (game.outcome.is_forfeit and next(forfeits) < _MOST_FORFEITS_SHOWN):
            say(f"Game {tally.games}: {_ending(seated, game)}")
        if records:
            _save(records, numbers, seated, game)
        advance(1)

    def on_turn(seated: Sequence[str], turn: Turn | None, position: Position) -> None:
        title = f"X {printable(seated[0])}   O {printable(seated[1])}"
        say(f"{_CLEAR_SCREEN * sys.stderr.isatty()}{title}\n{position}\n")
        time.sleep(delay)

    try:
        with (
            terminating_like_ctrl_c(),
            Arena(conditions, pair, jobs or all_cores(), on_game) as arena,
            progress("Playing", 0 if watch else games, "games") as advance,
        ):
            arena.on_turn = on_turn if watch else None
            arena.match(pair, games, tally)
    except KeyboardInterrupt:
        status = INTERRUPTED
    finally:
        if tally.games:
            report = tally.to_dict() | {"seed": seed, "records": records and str(records)}
            print_json(report) if as_json else print(match_text(report))
    raise Exit(status)


def _entrant(name: str, spec: str, rules: Rules) -> Entrant:
    if PlayerSpec.parse(spec).name == "engine" and rules.k != 5:
        raise BadInputError("Gomocup engines play only five in a row.")
    return Entrant(name, functools.partial(make_player, spec))


def _ending(seated: Sequence[str], game: Game) -> str:
    winner, reason, detail = game.outcome
    if winner is None:
        return f"a draw, with {reason}."
    loser = f"{printable(seated[1 - winner])} ({COLOUR_NAMES[1 - winner]})"
    return f"{loser} loses by {reason}." + (f" It {detail}." if detail else "")


def _save(folder: Path, numbers: Iterator[int], seated: Sequence[str], game: Game) -> None:
    content = psq_text(game.end, [turn.seconds for turn in game.turns], seated).encode()
    paths = (folder / f"game-{number:04}.psq" for number in numbers)
    next(path for path in paths if create_new(path, content))


def play(
    moves: _options.Moves = None,
    player: _options.PlayerOption = "best",
    is_black: Annotated[bool, Option("--black/--white", help="Your colour.")] = True,
    board: _options.Board = None,
    k: _options.K = None,
    rule: _options.RuleOption = None,
) -> None:
    """Play in the terminal. Type a cell such as h8, or undo, or quit."""
    start = position_after(rules_from(board, k, rule), moves)
    start.require_unfinished()
    opponent, yours = _entrant(player, player, start.rules).make(), BLACK if is_black else WHITE
    position: Position | None = start
    try:
        GobangRules(start, 0).arrange(opponent, 1 - yours, not is_black)
        while position and not position.is_over:
            if position.mover == yours:
                position = _persons_turn(position, start)
                continue
            move = opponent.choose(position, None, Limit())
            position = position.play(position.rules.read_cell(move))
            print(f"{printable(player)} plays {move} ({getattr(opponent, 'source', '')}).")
    except ForfeitError as error:
        raise MustwinError(f"The other player forfeits. It {error.detail}.") from None
    finally:
        dismiss(opponent, "close")
    if position:
        verdicts = {None: "A draw.", yours: "You win!", 1 - yours: "You lose."}
        print(f"{position}\n{verdicts[position.winner]} {position.rules.text(position.line)}")


def _persons_turn(position: Position, start: Position) -> Position | None:
    """None to quit."""
    print(position)
    while True:
        print(f"You are {'XO'[position.mover]}. A cell, undo or quit: ", end="", flush=True)
        word = (sys.stdin.buffer.readline(1000).decode(errors="replace") or "quit").strip().lower()
        try:
            if word in ("q", "quit"):
                return None
            if word not in ("u", "undo"):
                return position.play(position.rules.read_cell(word))
            if len(position.line) < len(start.line) + 2:
                raise BadInputError("There is no move of yours to undo.")
            return Position(position.rules, position.line[:-2])
        except BadInputError as error:
            print(error)


def engine(player: _options.PlayerOption = "best:seconds=5") -> None:
    """Be a Gomocup engine on standard input and output."""
    from mustwin.gobang.protocols._brain import Brain

    if PlayerSpec.parse(player).name == "engine":
        raise BadInputError("An engine's player is one of the built-in ones.")
    replies = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        Brain(make_player(player)).run(sys.stdin.buffer, replies)
