"""The Smart Game Format. A point is two letters, column and row, from the top left."""

import functools
import re
import warnings
from collections.abc import Iterator
from typing import Any

from mustwin.core.errors import BadInputError
from mustwin.core.text import quoted
from mustwin.gobang.records.record import Game, Record, Variation
from mustwin.gobang.rules.board import BLACK, PASS, WHITE, Line, Rule, Rules, with_mover

with warnings.catch_warnings(action="ignore"):  # One of its docstrings has a stray backslash.
    from sgfmill import sgf_grammar

Properties = dict[str, list[bytes]]

# The numbers are Gomocup's.
_RULES = {"freestyle": Rule.FREESTYLE, "0": Rule.FREESTYLE, "standard": Rule.EXACT, "1": Rule.EXACT}
_RULES |= {"renju": Rule.RENJU, "rif": Rule.RENJU, "4": Rule.RENJU}
_RULE_NAMES = {Rule.FREESTYLE: "Freestyle", Rule.EXACT: "Standard", Rule.RENJU: "Renju"}


def read_sgf(text: str, name: str) -> Record:
    try:
        trees = sgf_grammar.parse_sgf_collection(text.encode())
    except ValueError as error:
        raise BadInputError(f"{name} is not valid SGF: {error}.") from None
    roots = [tree.sequence[0] for tree in trees]
    for root in roots:
        # Editors made for Go write GM[1] on any board, and some for gobang GM[5], for five.
        game = _value(root, "GM") or "4"
        if game not in ("4", "5") and _value(root, "SZ") != "15":
            raise BadInputError(
                f"{name} has GM[{game:.9}], which is another game. Gobang is GM[4]."
            )
    sizes = {_value(root, "SZ") for root in roots}
    if len(sizes) > 1:
        raise BadInputError(f"{name} has games on different boards. Split it.")
    columns, _, rows = sizes.pop().partition(":")
    games = [functools.partial(_variations, tree, name) for tree in trees]
    board, rule = (
        f"{columns}x{rows or columns}",
        _RULES.get(re.split(r"\W", _value(roots[0], "RU").lower())[0]),
    )
    return Record(name, [*games], board if columns else None, rule)


def _value(node: Properties, key: str) -> str:
    return node.get(key, [b""])[0].decode().strip()


def _variations(tree: Any, name: str, rules: Rules) -> Iterator[Game]:
    waiting = [(tree, Game(()))]
    while waiting:
        tree, game = waiting.pop()
        for node in tree.sequence:
            game = _after(game, node, name, rules)
        waiting += [(child, game) for child in reversed(tree.children)]
        if not tree.children:
            yield game


def _after(game: Game, node: Properties, name: str, rules: Rules) -> Game:
    if node.keys() & {"AB", "AW", "AE"}:
        black, white, empty = (_points(node.get(k, []), name, rules) for k in ("AB", "AW", "AE"))
        gone = black | white | empty | {PASS}
        game = Game.of_stones(
            set(game.line[::2]) - gone | black, set(game.line[1::2]) - gone | white
        )
    for colour, key in enumerate("BW"):
        if key in node or _value(node, "PL").upper() in (key, str(colour + 1)):
            line = with_mover(game.line, colour)
            game = Game(line, len(line) if game.set_up == len(game.line) else game.set_up)
        if key in node:
            point = _value(node, key)
            is_pass = point == "" or (point == "tt" and max(rules.columns, rules.rows) < 20)
            move = PASS if is_pass else _cell(point, name, rules)
            game = game._replace(line=(*game.line, move))
    if len(game.line) > 2 * rules.cells:
        raise BadInputError(f"{name} has more moves than {rules.board} has room for.")
    return game


def _points(values: list[bytes], name: str, rules: Rules) -> set[int]:
    """`aa:bc` stands for a rectangle."""
    cells = set()
    for value in filter(None, values):
        corners = [divmod(_cell(p, name, rules), rules.columns) for p in value.decode().split(":")]
        rows, columns = (range(min(each), max(each) + 1) for each in zip(*corners, strict=True))
        cells |= {row * rules.columns + column for row in rows for column in columns}
    return cells


def _cell(point: str, name: str, rules: Rules) -> int:
    column, row = (ord(letter) - ord("a") for letter in point) if len(point) == 2 else (-1, -1)
    cell = rules.cell_at(column, rules.rows - 1 - row)
    if cell is None:
        raise BadInputError(f"{name}: {quoted(point)} is no point of {rules.board}.")
    return cell


def sgf_bytes(rules: Rules, start: Line, variation: Variation, is_set_up: bool) -> bytes:
    def point(cell: int) -> bytes:
        row, column = divmod(cell, rules.columns)
        return b"" if cell == PASS else bytes([ord("a") + column, ord("a") + rules.rows - 1 - row])

    def grown(nodes: list[Properties], at: Variation, mover: int) -> Any:
        while True:
            if at.comment:
                nodes[-1]["C"] = [sgf_grammar.escape_text(at.comment.encode())]
            if len(at.children) != 1:
                break
            at, mover = at.children[0], 1 - mover
            nodes.append({"WB"[mover]: [point(at.move)]})
        tree = sgf_grammar.Coarse_game_tree()
        tree.sequence = nodes
        tree.children = [grown([{"BW"[mover]: [point(c.move)]}], c, 1 - mover) for c in at.children]
        return tree

    size = rules.columns if rules.columns == rules.rows else f"{rules.columns}:{rules.rows}"
    head = {"FF": 4, "GM": 4, "CA": "UTF-8", "AP": "mustwin:1", "SZ": size}
    root = {k: [str(v).encode()] for k, v in (head | {"RU": _RULE_NAMES[rules.rule]}).items()}
    moves: list[Properties] = [{"BW"[ply % 2]: [point(cell)]} for ply, cell in enumerate(start)]
    if is_set_up:
        for colour, key in ((BLACK, "AB"), (WHITE, "AW")):
            if stones := [point(cell) for cell in start[colour::2] if cell != PASS]:
                root[key] = stones
        root["PL"], moves = ["BW"[len(start) % 2].encode()], []
    content: bytes = sgf_grammar.serialise_game_tree(
        grown([root, *moves], variation, len(start) % 2)
    )
    return content
