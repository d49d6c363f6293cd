"""Players by name. Each is imported only when asked for, as most load numba."""

from mustwin.arena._players import Kind, Player, PlayerSpec

_KINDS = {
    "best": Kind("players._best", "BestPlayer", {"seconds": float, "tree": str}),
    "alphabeta": Kind("players._alpha_beta", "AlphaBetaPlayer", {"depth": int}),
    "genetic": Kind("players._genetic", "GeneticPlayer", {"population": int, "patience": int}),
    "random": Kind("players._random", "RandomPlayer", {}),
    "engine": Kind("protocols._engine_player", "EnginePlayer", {"command": str}),
}


def make_player(spec: str) -> Player:
    parsed = PlayerSpec.parse(spec)
    kind = parsed.kind_among(_KINDS)
    return kind.make("mustwin.gobang", parsed.read(kind.options))
