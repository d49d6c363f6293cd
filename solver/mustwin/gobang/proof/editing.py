"""Lines that a user adds as hints, or removes. Neither can make a proof."""

from mustwin.core.errors import BadInputError
from mustwin.gobang.proof.lookup import oriented
from mustwin.gobang.proof.tree import Tree
from mustwin.gobang.rules.board import Line
from mustwin.gobang.rules.position import Position
from mustwin.gobang.tree_format import NOT_EXAMINED, UNKNOWN, WIN


def add_line(tree: Tree, position: Position) -> None:
    """Black's moves will rank first among their siblings, and White's replies get nodes."""
    line = position.line[: -1 if position.is_over else None]
    for plies in range(len(line) + 1):
        tree.node_of(line[:plies])
        if line[:plies] not in tree.roots:  # So that a proof by another way does not drop it.
            tree.roots.append(line[:plies])
    for plies, cell in enumerate(line):
        node, image = oriented(tree, line[:plies]) or (None, [])
        if node and node.is_black and node.result == UNKNOWN:
            node.children = {image[cell]: tree.link(node, image[cell])} | node.children
        elif node and not node.is_black and node.answers[image[cell]] == NOT_EXAMINED:
            tree.link(node, image[cell])


def remove_line(tree: Tree, line: Line) -> None:
    """Removes the position at its end, and withdraws every proof that rested on it."""
    gone, before = tree.find(line), oriented(tree, line[:-1]) if line else None
    was_leaf = False
    if before and not before[0].is_black and before[0].answers[before[1][line[-1]]] > 0:
        before[0].answer(before[1][line[-1]], NOT_EXAMINED)
        was_leaf = True
    key = tree.rules.key(line)
    roots = [root for root in tree.roots if tree.rules.key(root[: len(line)]) != key]
    if gone is None and not was_leaf and roots == tree.roots:
        raise BadInputError(f"The tree has no node for '{tree.rules.text(line)}'.")
    tree.nodes.pop(key, None)
    tree.roots = roots
    for node in tree.nodes.values():
        for move in [move for move, child in node.children.items() if child is gone]:
            del node.children[move]
            if not node.is_black:
                node.answer(move, NOT_EXAMINED)
        if node.result == WIN:
            node.result = UNKNOWN
    tree.settle_all()
