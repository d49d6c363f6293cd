"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from mustwin.gobang.rules.board import Rule, Rules, checked_rules
from mustwin.gobang.rules.position import Position

Moves = Annotated[
    list[str] | None,
    Argument(metavar="[MOVES]", help="Like h8 a1, Black first. Row 1 is the bottom."),
]
Board = Annotated[str | None, Option(metavar="CxR", help="Columns x rows. [default: 15x15]")]
K = Annotated[int | None, Option("--k", metavar="K", help="So many in a row win. [default: 5]")]
RuleOption = Annotated[
    Rule | None, Option("--rule", case_sensitive=False, help="[default: freestyle]")
]
PLAYERS_HELP = (
    "best, alphabeta, genetic, random, python:class=my_bot.py:MyBot or engine:command=...; "
    "with options as in best:seconds=0.1,tree=my.h5."
)
PlayerOption = Annotated[str, Option(metavar="P", help=PLAYERS_HELP)]


def rules_from(
    board: str | None, k: int | None, rule: Rule | None, usual: Rules | None = None
) -> Rules:
    usual = usual or Rules()
    return checked_rules(
        usual.board if board is None else board, usual.k if k is None else k, rule or usual.rule
    )


def position_after(rules: Rules, words: list[str] | None) -> Position:
    return Position(rules).play(*rules.read_cells(" ".join(words or [])))
