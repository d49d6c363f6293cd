"""A round robin, and then a knockout among its best."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from mustwin.arena.runner import Runner
from mustwin.arena.statistics import Tally
from mustwin.core.threads import in_order

Pair = tuple[int, int]


class _Meeting(NamedTuple):
    pair: Pair
    tally: Tally
    stage: int = 0  # In a knockout, how many may play in its round.


class Tournament:
    """`to_dict` reports what has been played, also after an interruption."""

    def __init__(self, runner: Runner, has_luck: bool, at_once: bool = False) -> None:
        """`at_once` plays the matches of a round side by side, for players in other processes."""
        self._runner, self._has_luck, self._at_once = runner, has_luck, at_once
        self._names = [entrant.name for entrant in runner.entrants]
        self._meetings: list[_Meeting] = []
        self._champion: int | None = None

    def round_robin(self, games: int) -> None:
        for pairs in rounds_of(len(self._names)):
            meetings = [self._meet(pair) for pair in pairs]
            jobs = len(meetings) if self._at_once else 1
            list(in_order(functools.partial(self._play_match, games), meetings, jobs))

    def knockout(self, top: int) -> None:
        """Each tie is a best of seven. The best ranked get any byes, and a drawn tie."""
        self._runner.is_knockout = True
        ranking = [self._names.index(row["name"]) for row in self._runner.standings.rows()[:top]]
        seeds: list[int | None] = [rank if rank < top else None for rank in bracket(top)]
        while len(seeds) > 1:
            winners: list[int | None] = []
            for ranks in zip(seeds[::2], seeds[1::2], strict=True):
                better, *worse = sorted(rank for rank in ranks if rank is not None)
                holds = not worse or self._holds((ranking[better], ranking[worse[0]]), len(seeds))
                winners.append(better if holds else worse[0])
            seeds = winners
        self._champion = ranking[seeds[0] or 0]

    def _holds(self, pair: Pair, stage: int) -> bool:
        tally = self._meet(pair, stage).tally
        self._runner.series([self._runner.entrants[n] for n in pair], tally, f" {pair} {stage}")
        return 2 * tally.points >= tally.games

    def _meet(self, pair: Pair, stage: int = 0) -> _Meeting:
        tally = Tally([self._names[number] for number in pair], self._has_luck)
        self._meetings.append(_Meeting(pair, tally, stage))
        return self._meetings[-1]

    def _play_match(self, games: int, meeting: _Meeting) -> None:
        pair = [self._runner.entrants[number] for number in meeting.pair]
        self._runner.match(pair, games, meeting.tally, f" {meeting.pair}")

    def to_dict(self) -> dict[str, Any]:
        reports = [(m, m.tally.to_dict()) for m in self._meetings if m.tally.games]
        return {
            "games": sum(report["games"] for _, report in reports),
            "standings": self._runner.standings.rows(),
            "matches": [report for meeting, report in reports if not meeting.stage],
            "knockout": [report | {"round_of": m.stage} for m, report in reports if m.stage],
            "champion": None if self._champion is None else self._names[self._champion],
        }


def rounds_of(count: int) -> Iterator[list[Pair]]:
    """All pairs, in rounds in which nobody plays twice."""
    circle = list(range(count + count % 2))
    for _ in range(len(circle) - 1):
        facing = zip(circle[: len(circle) // 2], reversed(circle), strict=False)
        yield [(min(pair), max(pair)) for pair in facing if max(pair) < count]
        circle.insert(1, circle.pop())


def bracket(count: int) -> list[int]:
    """Ranks from 0, placed so that the best meet last. Those from `count` on are byes."""
    ranks = [0]
    while len(ranks) < count:
        ranks = [rank for better in ranks for rank in (better, 2 * len(ranks) - 1 - better)]
    return ranks
