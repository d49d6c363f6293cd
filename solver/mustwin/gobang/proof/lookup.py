"""Reads a tree for a game in any orientation, and follows a leaf's strategy beyond it."""

from typing import Any

from mustwin.gobang.proof.tree import Node, Tree
from mustwin.gobang.rules.board import BLACK, WHITE, Line, stones_of, symmetries
from mustwin.gobang.rules.position import Position
from mustwin.gobang.threats.strategy import listed_after
from mustwin.gobang.tree_format import DEFAULT, FIRST_STEP, MOVE, NO_WIN, RESULT_NAMES, UNKNOWN, WIN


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
    """Black's move by a strategy that began after so many plies. None if Black has left it."""
    words, line = tree.store.words, position.line
    if step <= 0 or (five := _five(position, BLACK)) is not None:
        return five if step > 0 else None
    move = int(words[step + MOVE]) if step >= FIRST_STEP else None
    for ply in range(plies, len(line), 2):
        if line[ply] != move:
            return None
        listed = int(listed_after(words, step, line[ply + 1]))
        move = None if listed else _five(Position(tree.rules, line[: ply + 2]), WHITE)
        if move is None:
            step = listed or int(words[step + DEFAULT])
            move = int(words[step + MOVE]) if step >= FIRST_STEP else None
    return move


def _five(position: Position, colour: int) -> int | None:
    empty = sorted(set(range(position.rules.cells)) - set(position.line))
    return next((cell for cell in empty if position.completes_row(cell, colour)), None)


def result_of(tree: Tree, position: Position) -> int:
    """A position's result, also where it has no node but lies within a leaf's strategy."""
    if position.is_over:
        return WIN if position.winner == BLACK else NO_WIN
    node = tree.find(position.line)
    if node and node.result != UNKNOWN:
        return node.result
    if position.mover == BLACK:
        return UNKNOWN if winning_move(tree, position) is None else WIN
    replies = map(position.play, position.legal_moves)
    return WIN if all(result_of(tree, after) == WIN for after in replies) else UNKNOWN


def description(tree: Tree, position: Position) -> dict[str, Any]:
    """What the tree says of a position, and of each way on that it knows."""
    node, image = oriented(tree, position.line) or (None, [])
    known = [image.index(move) for move in node.children] if node else []
    if position.mover == BLACK:
        best = winning_move(tree, position)
        ways = {} if best is None else {best: WIN}
        ways |= {move: result_of(tree, position.play(move)) for move in known if move != best}
    else:
        ways = {move: result_of(tree, position.play(move)) for move in position.legal_moves}
        ways = {move: result for move, result in ways.items() if result != UNKNOWN or move in known}
    return {
        "moves": tree.rules.text(position.line),
        "result": RESULT_NAMES[result_of(tree, position)],
        "next": {tree.rules.name(move): RESULT_NAMES[result] for move, result in ways.items()},
    }


def named_lines(tree: Tree, start: Line) -> dict[str, str]:
    """The results of the lines that were asked for or added, which go on from `start`."""
    longer = (root for root in tree.roots if len(root) > len(start) and root[: len(start)] == start)
    results = {root: result_of(tree, Position(tree.rules, root)) for root in longer}
    return {tree.rules.text(root): RESULT_NAMES[result] for root, result in results.items()}
