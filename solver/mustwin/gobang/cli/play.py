"""`gobang play` and `gobang engine`."""

import contextlib
import sys
from typing import Annotated

from typer import Option

from mustwin.arena.clock import Limit
from mustwin.arena.players import PlayerSpec
from mustwin.arena.referee import ForfeitError, dismiss
from mustwin.core.errors import BadInputError, MustwinError
from mustwin.core.text import printable
from mustwin.gobang.cli import options
from mustwin.gobang.cli.options import position_after, rules_from
from mustwin.gobang.players.catalogue import entrants_for, make_player, require_built_in
from mustwin.gobang.players.match_rules import GobangRules
from mustwin.gobang.rules.board import BLACK, WHITE
from mustwin.gobang.rules.position import Position


def play(
    moves: options.Moves = None,
    player: options.PlayerOption = "best",
    is_black: Annotated[bool, Option("--black/--white", help="Your colour.")] = True,
    board: options.Board = None,
    k: options.K = None,
    rule: options.RuleOption = None,
) -> None:
    """Play in the terminal. Type a cell such as h8, or undo, or quit."""
    start = position_after(rules_from(board, k, rule), moves)
    start.require_unfinished()
    require_built_in(player)
    opponent, yours = entrants_for([player], start.rules)[0].make(), BLACK if is_black else WHITE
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


def engine(player: options.PlayerOption = "best:seconds=5") -> None:
    """Be a Gomocup engine on standard input and output."""
    from mustwin.gobang.gomocup.brain import Brain

    require_built_in(player)
    if PlayerSpec.parse(player).name == "engine":
        raise BadInputError("An engine's player is one of the built-in ones.")
    replies = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        Brain(make_player(player)).run(sys.stdin.buffer, replies)
