"""The work on one node, which only reads it: threat searches, and trials of known strategies."""

from typing import NamedTuple

from mustwin.core.clock import MustStop
from mustwin.gobang.proof.tree import Node
from mustwin.gobang.rules.board import BLACK, Line
from mustwin.gobang.threats.board import ATTACKER, DEFENDER
from mustwin.gobang.threats.searcher import CANNOT_WIN, Searcher
from mustwin.gobang.tree_format import IN_THE_TREE, NOT_EXAMINED

_ENOUGH_OPEN_REPLIES = 3  # To go on with. The rest may never be needed.
_RECENT_STRATEGIES = 6
_QUICK_VISITS, _DEEP_VISITS, _COMPLETE_VISITS = 6000, 30_000, 200_000
_THREAT_VISITS = 2000
_BLACKS_CAUTION, _WHITES_CAUTION = 3, 4


class Attack(NamedTuple):
    strategy: int  # Or why there is none.
    moves: list[int]  # Best first.


def attack(searcher: Searcher, node: Node, is_hopeful: bool, must_stop: MustStop) -> Attack:
    searcher.set_up(node.line, BLACK)
    visits = _COMPLETE_VISITS if searcher.is_complete else _DEEP_VISITS if is_hopeful else 0
    strategy, block = searcher.attack(visits, must_stop), searcher.five(DEFENDER)
    moves = searcher.ranked(ATTACKER, _BLACKS_CAUTION) if block is None else [block]
    if strategy <= 0 and block is None and searcher.wins_by_fours(DEFENDER):
        moves = [move for move in moves if not _is_refuted(searcher, (*node.line, move))]
    return Attack(strategy, moves)


def threat(searcher: Searcher, node: Node, known_wins: list[Node], must_stop: MustStop) -> int:
    """Black's strategy if White passed, or 0."""
    searcher.set_up(node.line, BLACK)
    known = [other.threat for other in known_wins if other.threat]
    return searcher.first_that_holds(known) or max(searcher.attack(_THREAT_VISITS, must_stop), 0)


def _is_refuted(searcher: Searcher, line: Line) -> bool:
    """Whether White, who is to move, wins by fours."""
    searcher.set_up(line, BLACK)
    if searcher.five(ATTACKER) is not None:
        return searcher.five(DEFENDER) is not None
    return searcher.wins_by_fours(DEFENDER)


def examine(
    searcher: Searcher, node: Node, count: int, known_wins: list[Node], must_stop: MustStop
) -> dict[int, int] | None:
    """Answers to so many more of White's replies, best first. None if White has a refutation."""
    if _is_refuted(searcher, node.line):
        return None
    ranked = searcher.ranked(DEFENDER, _WHITES_CAUTION)
    answers: dict[int, int] = {}
    recent = [step for step in dict.fromkeys(node.answers[ranked[::-1]].tolist()) if step > 0]
    recent, still_open = recent or [node.threat or 0], 0
    for reply in [cell for cell in ranked if node.answers[cell] == NOT_EXAMINED][:count]:
        searcher.set_up((*node.line, reply), BLACK)
        alike = [step for other in known_wins if (step := int(other.answers[reply])) > 0]
        known = [*recent[:1], *alike, *recent[1:_RECENT_STRATEGIES]]
        found = searcher.first_that_holds(known)
        found = found or searcher.attack(_QUICK_VISITS, must_stop, next(iter(alike + recent), 0))
        if found == CANNOT_WIN:
            return None
        if must_stop():
            break
        answers[reply] = found if found > 0 else IN_THE_TREE
        if found > 0:
            recent = [found, *(step for step in recent[:_RECENT_STRATEGIES] if step != found)]
        still_open += found <= 0
        if still_open >= _ENOUGH_OPEN_REPLIES:
            break
    return answers
