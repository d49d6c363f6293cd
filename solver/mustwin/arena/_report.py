"""Adds games up as they finish. Players are 0 and 1, and scores are player 0's."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from mustwin.arena._referee import Game
from mustwin.arena._statistics import elo, estimate


@dataclass
class _PlayerTally:
    name: str
    wins: int = 0
    forfeits: int = 0
    moves: int = 0
    seconds: float = 0.0
    longest: float = 0.0
    sources: Counter[str] = field(default_factory=Counter)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "wins": self.wins,
            "forfeits": self.forfeits,
            "seconds_per_move": self.seconds / max(self.moves, 1),
            "longest_move_seconds": self.longest,
            "sources": dict(self.sources.most_common()),
        }


class Tally:
    """Games 2k and 2k + 1 form a pair, and player 0 has seat 0 in the even one."""

    def __init__(self, names: tuple[str, str], has_luck: bool) -> None:
        self.games = 0
        self._players = [_PlayerTally(name) for name in names]
        self._has_luck = has_luck
        self._scores: dict[int, list[float]] = defaultdict(list)
        self._adjusted: dict[int, list[float]] = defaultdict(list)
        self._reasons: Counter[str] = Counter()

    def add(self, number: int, game: Game) -> None:
        pair, swapped = divmod(number, 2)
        seated, winner = self._players[:: -1 if swapped else 1], game.outcome.winner
        score = 0.5 if winner is None else float(winner == swapped)
        self.games += 1
        self._scores[pair].append(score)
        self._adjusted[pair].append(score - game.luck * (-1 if swapped else 1))
        self._reasons[str(game.outcome.reason)] += 1
        if winner is not None:
            seated[winner].wins += 1
            seated[1 - winner].forfeits += game.outcome.is_forfeit
        for turn in game.turns:
            player = seated[turn.seat]
            player.moves += 1
            player.seconds += turn.seconds
            player.longest = max(player.longest, turn.seconds)
            if isinstance(turn.source, str):
                player.sources[turn.source] += 1

    def to_dict(self) -> dict[str, Any]:
        """Needs at least one game."""
        # In order, so that the sums do not depend on which game finished first.
        score, luckless = (
            estimate([by_pair[pair] for pair in sorted(by_pair)])
            for by_pair in (self._scores, self._adjusted)
        )
        return {
            "games": self.games,
            "wins": self._players[0].wins,
            "score": score.mean,
            "margin": score.margin,
            "adjusted_score": luckless.mean if self._has_luck else None,
            "adjusted_margin": luckless.margin if self._has_luck else None,
            "elo": elo(luckless.mean),
            "forfeits": sum(player.forfeits for player in self._players),
            "mean_plies": sum(player.moves for player in self._players) / self.games,
            "reasons": dict(sorted(self._reasons.items())),
            "players": [player.to_dict() for player in self._players],
        }
