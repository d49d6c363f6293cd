"""Players by name. Each is imported only when asked for, as most load numba."""

import functools
from collections.abc import Callable, Sequence

from mustwin.arena.pairing import Entrant, distinct
from mustwin.arena.players import Kind, Player, PlayerSpec
from mustwin.core.errors import BadInputError
from mustwin.gobang.rules.board import Rules

_KINDS = {
    "best": Kind("players.best", "BestPlayer", {"seconds": float, "tree": str}),
    "alphabeta": Kind("players.alpha_beta", "AlphaBetaPlayer", {"depth": int}),
    "genetic": Kind("players.genetic", "GeneticPlayer", {"population": int, "patience": int}),
    "random": Kind("players.simple", "RandomPlayer", {}),
    "python": Kind("players.simple", "UsersPlayer", {"class": str}),
    "engine": Kind("gomocup.manager", "EnginePlayer", {"command": str}),
}


def make_player(spec: str) -> Player:
    return maker_of(PlayerSpec.parse(spec))()


def maker_of(spec: PlayerSpec) -> Callable[[], Player]:
    kind = spec.kind_among(_KINDS)
    return functools.partial(kind.make, "mustwin.gobang", spec.read(kind.options))


def entrants_for(specs: Sequence[str], rules: Rules) -> list[Entrant]:
    if rules.k != 5 and any(PlayerSpec.parse(spec).name == "engine" for spec in specs):
        raise BadInputError("Gomocup engines play only five in a row.")
    for spec in map(PlayerSpec.parse, specs):
        if spec.name == "best" and spec.options.get("tree", "shipped") != "shipped":
            from mustwin.gobang.players.book import Book

            Book(spec.options["tree"]).require_rules(rules)  # In a game, it would be a forfeit.
    named = zip(distinct(specs), specs, strict=True)
    return [Entrant(name, functools.partial(make_player, spec)) for name, spec in named]


def require_built_in(spec: str) -> None:
    """Only a referee stands between a user's class and a traceback."""
    if PlayerSpec.parse(spec).name == "python":
        raise BadInputError("A python player plays in gobang match and gobang tournament.")
