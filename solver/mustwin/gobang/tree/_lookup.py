"""Reads a tree for a game in any orientation, and follows a leaf's strategy beyond it."""

from typing import Any

from mustwin.gobang._position import Position
from mustwin.gobang._rules import BLACK, WHITE, Line, stones_of, symmetries
from mustwin.gobang._tree_format import (
    DEFAULT,
    FIRST_PAIR,
    FIRST_STEP,
    MOVE,
    NOT_EXAMINED,
    PAIRS,
    RESULT_NAMES,
    UNKNOWN,
    WIN,
)
from mustwin.gobang.tree._nodes import Node, Tree


def oriented(tree: Tree, line: Line) -> tuple[Node, list[int]] | None:
    """A line's node, and the symmetry that takes the line's cells to the node's."""
    node = tree.find(line)
    if node is None:
        return None
    images = symmetries(tree.rules)
    stones = stones_of(node.line)
    return node, next(i for i in images if stones_of([i[cell] for cell in line]) == stones)


def winning_move(tree: Tree, position: Position) -> int | None:
    """Black's proven move, if the game has kept to the tree."""
    line = position.line
    if position.rules != tree.rules or position.mover != BLACK or position.winner is not None:
        return None
    for plies in range(len(line), -1, -1):
        found = oriented(tree, line[:plies])
        if found is None:
            continue
        node, image = found
        seen = Position(tree.rules, tuple(image[cell] for cell in line))
        if not node.is_black:
            move = _follow(tree, seen, plies + 1, int(node.answers[seen.line[plies]]))
        elif node.strategy or plies < len(line):
            move = _follow(tree, seen, plies, node.strategy)
        else:
            move = next(iter(node.kept_children()), None) if node.result == WIN else None
        if move is not None:
            return image.index(move)
    return None


def _follow(tree: Tree, position: Position, plies: int, step: int) -> int | None:
    """From a step that applies after so many plies. None if Black has left it since."""
    words, line = tree.store.words, position.line
    if step <= 0 or (five := _five(position, BLACK)) is not None:
        return five if step > 0 else None
    move = int(words[step + MOVE]) if step >= FIRST_STEP else None
    for ply in range(plies, len(line), 2):
        if line[ply] != move:
            return None
        pairs = words[step + FIRST_PAIR :][: 2 * words[step + PAIRS]].tolist()
        listed = dict(zip(pairs[::2], pairs[1::2], strict=True)).get(line[ply + 1])
        move = None if listed else _five(Position(tree.rules, line[: ply + 2]), WHITE)
        if move is None:
            step = listed or int(words[step + DEFAULT])
            move = int(words[step + MOVE]) if step >= FIRST_STEP else None
    return move


def _five(position: Position, colour: int) -> int | None:
    empty = sorted(set(range(position.rules.cells)) - set(position.line))
    return next((cell for cell in empty if position.completes_row(cell, colour)), None)


def description(tree: Tree, position: Position) -> dict[str, Any]:
    """What the tree says of a position and of each way on."""
    rules, found = tree.rules, oriented(tree, position.line)
    node, image = found or (None, [])
    if position.mover == BLACK:
        best = winning_move(tree, position)
        tried = {image.index(m): c.result for m, c in node.children.items()} if node else {}
        ways = ({} if best is None else {best: WIN}) | tried
        result = WIN if best is not None else node.result if node else UNKNOWN
    else:
        ways = {}
        for reply in position.legal_moves:
            if winning_move(tree, Position(rules, (*position.line, reply))) is not None:
                ways[reply] = WIN
            elif node and node.answers[image[reply]] != NOT_EXAMINED:
                ways[reply] = node.children[image[reply]].result
        is_covered = bool(ways) and list(ways.values()).count(WIN) == len(position.legal_moves)
        result = WIN if is_covered or position.winner == BLACK else node.result if node else UNKNOWN
    return {
        "moves": rules.text(position.line),
        "result": RESULT_NAMES[result],
        "next": {rules.name(cell): RESULT_NAMES[outcome] for cell, outcome in ways.items()},
    }
