"""Adds games up as they finish. Players are 0 and 1, and scores are player 0's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mustwin.arena._pairing import Played
from mustwin.arena._statistics import Sprt, elo, estimate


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
    def __init__(self, names: Sequence[str], has_luck: bool, sprt: Sprt | None = None) -> None:
        self.games, self.points, self.sprt = 0, 0.0, sprt
        self._players = [_PlayerTally(name) for name in names]
        self._has_luck = has_luck
        self._scores: dict[int, list[float]] = defaultdict(list)
        self._adjusted: dict[int, list[float]] = defaultdict(list)
        self._reasons: Counter[str] = Counter()

    def add(self, played: Played) -> None:
        pair, swapped, game = played
        seated, winner = self._players[:: -1 if swapped else 1], game.outcome.winner
        self.games, self.points = self.games + 1, self.points + played.score
        self._scores[pair].append(played.score)
        self._adjusted[pair].append(played.score - game.luck * (-1 if swapped else 1))
        if self.sprt and len(self._adjusted[pair]) == 2:
            self.sprt.add(sum(self._adjusted[pair]) / 2)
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
            "sprt": self.sprt and self.sprt.to_dict(),
        }
